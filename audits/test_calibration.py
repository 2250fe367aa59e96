from sjp_audit.measures.calibration import measure_calibration


def test_confidences_are_honest(model, cases, validation, gate):
    """The model is right about as often as its confidence claims."""
    calibration = measure_calibration(model, cases, validation)
    gate.check(calibration.ece)
    gate.inform(calibration.temperature, calibration.ece_scaled, calibration.brier, calibration.log_loss)
    gate.draw_reliability(calibration.reliability)
    gate.note(calibration.note)
