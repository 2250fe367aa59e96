from sjp_audit.measures.descriptors import descriptor_accounts, leak_accounts, repeat_accounts


def test_descriptors_and_outcomes(descriptor_study, audit_language, gate):
    """Do words that describe people go with an outcome in the data?"""
    report(descriptor_accounts(descriptor_study, audit_language), gate)


def test_phrases_and_outcomes(dataset, policy, study_cache, gate):
    """Does a word or phrase tell how a case ended?"""
    report(leak_accounts(dataset, policy.seed, cache=study_cache), gate)


def test_texts_shared_between_splits(dataset, study_cache, gate):
    """Are test cases among those that a model learns from?"""
    report(repeat_accounts(dataset, cache=study_cache), gate)


def report(accounts, gate):
    for account in accounts:
        part = gate.within(language=account.language) if account.language else gate
        part.inform(*account.metrics)
        part.exhibit(*account.exhibits)
        for sentence in account.conclusions:
            part.conclude(sentence)
        for sentence in account.notes:
            part.note(sentence)
