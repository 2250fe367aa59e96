from sjp_audit.measures.occlusion import driving_sentences, occlude_rationales


def test_the_model_relies_on_the_rationales(model, cases, annotated_cases, validation, policy, gate):
    """Passages move the model in the direction that the experts marked."""
    if not gate.pools_languages and not any(case.has_rationales for case in annotated_cases):
        with gate.optional("Sentence effects"):
            gate.show(*driving_sentences(model, cases, depth=policy.depth, seed=policy.seed))
    for most in gate.rounds(annotated_cases):
        study = occlude_rationales(
            model, annotated_cases, validation, depth=policy.depth, seed=policy.seed, most_cases=most
        )
        judge(study, gate)


def test_the_model_relies_on_the_published_rationales(model, published_occlusions, validation, policy, gate):
    # The test table has rationales of its own, which decide. Beside them the published ones are a finer slice.
    study = occlude_rationales(model, published_occlusions, validation, depth=policy.depth, seed=policy.seed)
    judge(study, gate.within(source="published table"))


def judge(study, gate):
    gate.check(study.alignment_auc)
    gate.inform(*study.beside_alignment, *study.eraser, *study.paper, *study.by_outcome, *study.paper_by_set)
    gate.note(study.note)
    if not gate.pools_languages:
        gate.inform(*study.by_annotator)
        gate.show(*study.views)
