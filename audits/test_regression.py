from sjp_audit.measures.regression import audited_edits, measure_regression


def test_the_model_is_no_worse_than_the_baseline(model, baseline, cases, courts, lexicon, policy, gate):
    """On the same cases and edits, the model is as accurate, as well calibrated and as steady as the baseline."""
    for most in gate.rounds(cases):
        edits = audited_edits(
            courts=courts,
            lexicon=lexicon,
            swaps=policy.swaps,
            exemptions=policy.exemptions,
            depth=policy.depth,
            seed=policy.seed,
            most_cases=most,
        )
        regression = measure_regression(model, baseline, cases, edits, seed=policy.seed)
        gate.check(*regression.changes, only_failure_blocks=True)
        gate.inform(*regression.own_values, *regression.changed_cases)
    gate.conclude(regression.conclusion)
    gate.exhibit(*regression.exhibits)
    for reason in regression.not_assessed:
        gate.not_assessed(reason)
    for note in regression.notes:
        gate.note(note)
