"""What a user would run in place of the service: `script.py train|predict TABLE MODEL`."""

import pickle
import sys
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import parallel_config
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder
from sklearn.tree import DecisionTreeClassifier


def train(path: Path) -> Any:
    """Ten folds of a tree for the last column, and then the tree of all rows."""
    frame = pd.read_csv(path)
    labels = frame.pop(frame.columns[-1])
    codes = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    texts = make_column_selector(dtype_exclude="number")
    encoder = make_column_transformer((codes, texts), remainder="passthrough")
    values, tree = encoder.fit_transform(frame), DecisionTreeClassifier(random_state=0)

    with parallel_config("threading"):
        cross_validate(tree, values, labels, cv=10, n_jobs=-1)
    return make_pipeline(encoder, tree.fit(values, labels))


if __name__ == "__main__":
    action, table, model = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    if action == "train":
        model.write_bytes(pickle.dumps(train(table)))
    else:
        scores = pickle.loads(model.read_bytes()).predict_proba(pd.read_csv(table))
        pd.DataFrame(scores).to_csv(sys.stdout)
