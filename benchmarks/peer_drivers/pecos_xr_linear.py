"""PECOS XR-Linear with its defaults, on its own TF-IDF of words and word pairs."""

import re

import numpy as np
from pecos.utils.featurization.text.vectorizers import Tfidf
from pecos.xmc import Indexer, LabelEmbeddingFactory
from pecos.xmc.xlinear.model import XLinearModel
from sklearn.preprocessing import MultiLabelBinarizer

from benchmarks.peer_drivers.driving import RANKED, drive, labels_of, number_labels, read, texts


def words(citations):
    """Its vectorizer splits at spaces only."""
    return [" ".join(re.findall(r"\w\w+", text.lower())) for text in texts(citations)]


def train(model, training, validation, vocabulary, threads):
    citations = read(training)
    numbers, _ = number_labels(citations, model)
    labels = MultiLabelBinarizer(sparse_output=True).fit_transform(numbers).astype(np.float32)
    corpus = words(citations)
    vectorizer = Tfidf.train(corpus, {"ngram_range": (1, 2), "min_df_cnt": 5, "threads": threads})
    vectorizer.save(str(model / "vectorizer"))
    vectors = vectorizer.predict(corpus, threads=threads)
    embeddings = LabelEmbeddingFactory.create(labels, vectors, method="pifa", threads=threads)
    tree = Indexer.gen(embeddings, indexer_type="hierarchicalkmeans", threads=threads)
    XLinearModel.train(vectors, labels, C=tree, threads=threads).save(str(model / "tree"))


def load(model):
    vectorizer, uis = Tfidf.load(str(model / "vectorizer")), labels_of(model)
    tree = XLinearModel.load(str(model / "tree"), is_predict_only=True)

    def predict(citations):
        vectors = vectorizer.predict(words(citations), threads=1)
        return [
            [(uis[label], float(score)) for label, score in zip(row.indices, row.data, strict=True)]
            for row in tree.predict(vectors, only_topk=RANKED, threads=1)
        ]

    return predict


if __name__ == "__main__":
    drive(train, load)
