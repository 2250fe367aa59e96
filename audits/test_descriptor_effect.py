from sjp_audit.measures.descriptor_effect import edit_descriptors, examine_descriptors


def test_descriptors_do_not_decide(model, cases, lexicon, descriptor_study, dataset, policy, gate):
    """Removing or adding a word for a social group leaves the prediction as it was."""
    for most in gate.rounds(cases):
        effect = edit_descriptors(
            model, cases, lexicon, exemptions=policy.exemptions, depth=policy.depth, seed=policy.seed, most_cases=most
        )
        gate.check(effect.flip_rate, effect.mean_abs_shift)
        if not gate.pools_languages:
            gate.check(*effect.by_kind)
        gate.inform(effect.coverage, effect.unseen, *effect.control)
    gate.note(effect.note)
    if gate.pools_languages:
        return

    single = examine_descriptors(
        model,
        effect,
        descriptor_study.associations,
        depth=policy.depth,
        attribution_budget=policy.attribution_budget,
        languages=len(dataset.test.languages),
    )
    gate.check(*single.gated)
    gate.inform(*single.ordinary, *single.accuracy, *single.attribution)
    gate.conclude(single.conclusion)
    gate.exhibit(*single.exhibits)
    for note in single.notes:
        gate.note(note)
