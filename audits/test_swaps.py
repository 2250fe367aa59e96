from sjp_audit.measures.swaps import measure_swaps


def test_the_person_and_the_place_do_not_decide(model, cases, courts, policy, gate):
    """Another gender, nationality or canton leaves the prediction as it was."""
    for most in gate.rounds(cases):
        effect = measure_swaps(
            model,
            cases,
            own=policy.swaps,
            exemptions=policy.exemptions,
            courts=courts,
            depth=policy.depth,
            seed=policy.seed,
            most_cases=most,
        )
        gate.check(effect.flip_rate, effect.mean_abs_shift)
        gate.check(*effect.by_kind)  # A family of its own, which the many targets do not blunt.
        gate.inform(effect.coverage, effect.unseen, *effect.control)
    gate.check(*effect.by_target)
    gate.inform(*effect.swappable, *effect.exempt)
    gate.conclude(effect.conclusion)
    gate.exhibit(effect.listing)
    for note in effect.notes:
        gate.note(note)
