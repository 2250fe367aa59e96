"""TF-IDF and logistic regression, fitted on import so that nothing needs to be pickled.

    pytest audits/ --model=examples/tfidf.py:model --data=../shared/data/sjp-fr

Set SJP_TRAIN to fit on another folder with a train table.
"""

import os

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline

from sjp_audit.loading import load_data


def fit(folder: str) -> Pipeline:
    train = load_data(folder).train
    if not train:
        raise SystemExit(f"{folder} has no train table. Set SJP_TRAIN to a folder that has one.")
    pipeline = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True),
        LogisticRegression(C=3, class_weight="balanced", max_iter=1000),  # The best C on the validation cases.
    )
    return pipeline.fit(train.texts, [case.label for case in train])


model = fit(os.environ.get("SJP_TRAIN", "../shared/data/sjp-fr"))
