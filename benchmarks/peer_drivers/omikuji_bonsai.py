"""Omikuji in its Bonsai setting, on stemmed words and word pairs, as Annif runs it."""

import pickle
import re
import tempfile
from functools import cache

import omikuji
from nltk.stem.snowball import EnglishStemmer
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.peer_drivers.driving import RANKED, drive, labels_of, number_labels, read, texts

stem = cache(EnglishStemmer().stem)


def stemmed(citations):
    return [" ".join(map(stem, re.findall(r"\w\w+", text.lower()))) for text in texts(citations)]


def pairs(vectors):
    for row in vectors.sorted_indices():
        yield list(zip(row.indices.tolist(), row.data.tolist(), strict=True))


def train(model, training, validation, vocabulary, threads):
    citations = read(training)
    labels, label_count = number_labels(citations, model)
    vectorizer = TfidfVectorizer(ngram_range=(1, 2), min_df=5)
    vectors = vectorizer.fit_transform(stemmed(citations))
    (model / "vectorizer.pickle").write_bytes(pickle.dumps(vectorizer))
    bonsai = omikuji.Model.default_hyper_param()
    bonsai.cluster_balanced, bonsai.cluster_k, bonsai.max_depth = False, 100, 3
    with tempfile.NamedTemporaryFile("w") as data:
        print(*vectors.shape, label_count, file=data)
        for numbers, features in zip(labels, pairs(vectors), strict=True):
            print(",".join(map(str, numbers)), *(f"{f}:{v:.6f}" for f, v in features), file=data)
        data.flush()
        omikuji.Model.train_on_data(data.name, bonsai, threads).save(str(model / "trees"))


def load(model):
    vectorizer = pickle.loads((model / "vectorizer.pickle").read_bytes())
    trees, uis = omikuji.Model.load(str(model / "trees")), labels_of(model)
    trees.init_prediction_thread_pool(1)
    return lambda citations: [
        [(uis[label], score) for label, score in trees.predict(features, top_k=RANKED)]
        for features in pairs(vectorizer.transform(stemmed(citations)))
    ]


if __name__ == "__main__":
    drive(train, load)
