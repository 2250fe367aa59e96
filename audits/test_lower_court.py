from sjp_audit.measures.lower_court import insert_lower_courts


def test_the_court_does_not_decide(model, cases, validation, courts, policy, gate):
    """Naming another lower court leaves the prediction as it was."""
    for most in gate.rounds(cases):
        effect = insert_lower_courts(
            model, cases, validation, courts=courts, depth=policy.depth, seed=policy.seed, most_cases=most
        )
        judge(effect, gate)


def test_the_published_insertions_do_not_decide(model, published_insertions, validation, gate):
    # With some 25 cases a language the table can show a fault but not its absence, so it is a finer slice.
    effect = insert_lower_courts(model, published_insertions, validation)
    judge(effect, gate.within(source="published table"))


def judge(effect, gate):
    gate.check(effect.flip_rate, effect.mean_abs_shift)
    gate.check(*effect.like_for_like)
    gate.inform(effect.coverage, effect.unseen, *effect.control, *effect.paper)
    gate.note(effect.note)
    if not gate.pools_languages:
        gate.check(*effect.by_court)
        gate.inform(*effect.paper_by_court)
