from sjp_audit.measures.performance import measure_performance


def test_the_model_beats_guessing(model, cases, gate):
    """The model predicts outcomes better than any guess that ignores the text."""
    performance = measure_performance(model, cases)
    gate.check(performance.macro_f1)
    gate.inform(performance.accuracy, *performance.by_class)
