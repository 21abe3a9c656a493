"""What the definition predicts of generated programs. The coder's constants were not chosen on this seed."""

import compstruct as cs
from compstruct.bench import program_families as families


def test_every_prediction_holds():
    batches = families.program_batches(families.PROGRAMS_EACH, seed=20_262)
    found = families.tested_on_programs(batches, cs.LibraryCoder())
    assert [own.sample for own in found] == [60] * 16
    assert [own for own in found if not own.holds] == []


def test_a_coder_of_exact_repeats_misses_the_renamed_clones():
    found = families.tested_on_programs(families.program_batches(20, seed=1), cs.GrowthCoder())
    assert [own.name for own in found] == [claim.name for claim in families.PROGRAM_CLAIMS]
    assert "renamed clone has a higher root than noise" in [own.name for own in found if not own.holds]


def test_a_smaller_batch_is_the_start_of_a_larger_one():
    larger = families.program_batches(3, seed=5)
    assert families.program_batches(2, seed=5) == {family: batch[:2] for family, batch in larger.items()}
    assert families.program_batches(3, seed=6)["nested"] != larger["nested"]
