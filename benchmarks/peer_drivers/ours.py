"""meshstream by its default recipe. Its predictions pay for all six stages."""

from benchmarks.peer_drivers.driving import drive
from meshstream import Pipeline
from meshstream.training import trainer
from meshstream.training.corpus import Corpus
from meshstream_shared.formats.mesh import read_vocabulary
from meshstream_shared.formats.reading import read_records


def train(model, training, validation, vocabulary, threads):
    mesh = read_vocabulary(vocabulary)
    corpus = Corpus.of(read_records([training]), mesh, read_records([validation]))
    trainer.train(corpus, mesh, model, threads=threads)


def load(model):
    pipeline = Pipeline.load(model, ncbi=False)
    return lambda citations: [
        [(heading.ui, heading.score) for heading in record.headings]
        for record in pipeline.stream(citations)
    ]


if __name__ == "__main__":
    drive(train, load)
