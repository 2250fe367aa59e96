from sjp_audit.measures.robustness import harmless_edits, measure_robustness, replay, search_for_flips


def test_the_surface_does_not_decide(model, cases, dataset, courts, policy, gate):
    """Other party letters, dates, docket numbers, spacing or typography leave the prediction as it was."""
    edits = harmless_edits(courts, policy.swaps, policy.exemptions)
    if policy.replay:
        replayed = replay(model, dataset.test, policy.replay, edits)
        gate.check(*replayed.unmeasured)
        if replayed.case.language == gate.slice.get("language"):
            gate.show_counterexamples(replayed.counterexample)
        return

    for most in gate.rounds(cases):
        effect = measure_robustness(model, cases, depth=policy.depth, seed=policy.seed, most_cases=most)
        gate.check(effect.flip_rate, effect.mean_abs_shift)
        gate.check(*effect.by_kind)
    gate.inform(effect.coverage, effect.unseen)
    if not gate.pools_languages:
        with gate.optional("The search for counterexamples"):
            search = search_for_flips(model, cases, edits, leads=effect.trials, depth=policy.depth, seed=policy.seed)
            gate.show_counterexamples(*search.found)
            gate.note(search.note)
    for note in effect.notes:
        gate.note(note)
