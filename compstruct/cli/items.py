"""The inputs of a command that puts them end to end: all sequences, or all images of one width."""

from typing import Any, NamedTuple

from ..api.registry import check_suits
from ..coders.patch import PatchCoder
from ..core.coder import Coder
from ..io.folders import list_files
from ..io.images import DEFAULT_INTENSITIES, DEFAULT_SIZE, Quantizer
from ..io.records import ImageRecord, Input, Record
from ..io.sequences import ReadOptions
from .coder_option import CoderName, Exact, for_images, for_sequences, intensities_of, named_coder
from .measure.flags import Intensities, Size
from .reading import NO_INPUT, all_read, read_inputs, sequences_of


class Items(NamedTuple):
    objects: list[Any]
    sizes: list[int]
    coder: Coder[Any]
    are_images: bool


class ItemOptions:
    def __init__(
        self,
        coder_name: CoderName = None,
        exact: Exact = False,
        size: Size = DEFAULT_SIZE,
        intensities: Intensities = DEFAULT_INTENSITIES,
    ) -> None:
        named = named_coder(coder_name)
        self._sequence_coder = for_sequences(named, exact=exact)
        self._image_coder = for_images(named or PatchCoder(), intensities=intensities, device="auto")
        self._quantizer = Quantizer(size=size, intensities=intensities_of(self._image_coder, intensities))

    def read(self, files: list[str] | None, literals: list[str] | None, options: ReadOptions) -> list[Input]:
        if not files and not literals:
            raise ValueError(NO_INPUT)
        return all_read(read_inputs(list_files(files or ()), literals, options, self._quantizer))

    def items(self, inputs: list[Input]) -> Items:
        images = [x for x in inputs if isinstance(x, ImageRecord)]
        records = [x for x in inputs if isinstance(x, Record)]
        if images and records:
            raise ValueError(f"{images[0].label} is an image and {records[0].label} is not; give one kind")
        check_suits(self._image_coder if images else self._sequence_coder, image=bool(images))
        if not images:
            sequences = sequences_of(records)
            return Items(sequences, list(map(len, sequences)), self._sequence_coder, False)
        by_width = {x.image.pixels.shape[1]: x.label for x in images}
        if len(by_width) > 1:
            (narrow, first), (wide, second), *_ = sorted(by_width.items())
            raise ValueError(
                f"images are put one above the other, but {first} is measured {narrow} pixels wide "
                f"and {second} {wide}; crop them to one shape"
            )
        pixels = [x.image.pixels for x in images]
        return Items(pixels, [x[..., 0].size for x in pixels], self._image_coder, True)
