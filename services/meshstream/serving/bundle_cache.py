"""One stage, loaded from whichever bundle a record is stamped with."""

import logging
from contextlib import suppress

from meshstream.canary import canary
from meshstream.compiling import announce_compilation
from meshstream.packing import model_id, open_bundle
from meshstream.steps import Step
from meshstream_shared.arrays.kernels import on_first_compilation
from meshstream_shared.bundle import Bundle
from meshstream_shared.errors import BundleError, OutageError
from meshstream_shared.settings import Settings
from meshstream_shared.settings.model import STARTER_FILE
from meshstream_shared.stage import Stage

log = logging.getLogger(__name__)

# The old and the new bundle's records are mixed for a while during a roll-out.
_KEPT = 2


class BundleCache:
    """The stage for the worker's own bundle, and on demand for the others in the same folder."""

    def __init__(self, step: Step, settings: Settings) -> None:
        # Resolved, since a link such as models/current may be moved while the worker runs.
        path = settings.model_path().resolve()
        bundle = open_bundle(path, settings)
        self.own_id = bundle.id
        self.formats: dict[str, int] = {}
        """Of each bundle that has been loaded, by its id."""
        self._step = step
        self._settings = settings
        is_starter = path == STARTER_FILE.resolve()
        self._folder = (settings.default_model if is_starter else path).parent
        self._stages = {bundle.id: self._load(bundle)}

    def stage(self, bundle_id: str) -> Stage:
        """Raises OutageError while that bundle is missing or half copied."""
        stage = self._stages.pop(bundle_id, None) or self._find(bundle_id)
        self._stages[bundle_id] = stage
        while len(self._stages) > _KEPT:
            del self._stages[next(iter(self._stages))]
        return stage

    def is_lost(self, bundle_id: str) -> bool:
        """Whether the operator has given up on a bundle that records are still stamped with."""
        return bundle_id == self._settings.lost_bundle and bundle_id not in self._stages

    def _find(self, bundle_id: str) -> Stage:
        fault = (
            f"Records are stamped with bundle {bundle_id}. Copy it into {self._folder}, or if it "
            f"is gone for good, restart with MESHSTREAM_LOST_BUNDLE={bundle_id}."
        )
        # A packed file that has since been replaced is still there as it was unpacked.
        unpacked = self._settings.unpacked_folder.glob("[!.]*")
        for path in [*sorted(self._folder.glob("*")), STARTER_FILE, *unpacked]:
            found = None
            with suppress(BundleError, OSError):
                found = model_id(path)
            if found == bundle_id:
                try:
                    return self._load(open_bundle(path, self._settings))
                except (BundleError, OSError) as error:
                    fault = f"Bundle {bundle_id} is not complete yet: {error}"
        raise OutageError(fault)

    def _load(self, bundle: Bundle) -> Stage:
        stage = self._step.load(bundle, self._settings)
        # Compiles the kernels and proves the stage sound before a real record depends on it.
        with on_first_compilation(announce_compilation):
            stage.process([canary(bundle.id)])
        self.formats[bundle.id] = bundle.manifest.format
        log.info("Loaded bundle %s from %s", bundle.id, bundle.path)
        return stage
