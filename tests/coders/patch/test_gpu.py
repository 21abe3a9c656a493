"""The path of a GPU, on a mock of torch.cuda."""

import pickle
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal

import compstruct as cs
from compstruct._util.errors import RunWarning
from compstruct._util.parallel import parallel_map
from compstruct.coders.patch import gpu, torch_devices, torch_trainer
from tests.coders.patch.cards import Cards
from tests.coders.patch.pictures import on, quadrants, waves

pytestmark = pytest.mark.skipif(
    sys.platform == "win32" or not shutil.which("c++"), reason="needs a C++ compiler"
)

CPU = cs.PatchCoder(width=16, layers=2, steps=20, patience=1, learning_rate=0.02, device="cpu")
CUDA, AUTO, PLAIN = CPU.with_params(device="cuda"), CPU.with_params(device="auto"), on("torch", CPU)
PARAMETERS = 3 * 16 + 17 * 16 + 17 * 12
IMAGES = np.array([waves(seed, 16, 16) for seed in range(4)])
IMAGE = IMAGES[1]


@pytest.fixture(autouse=True)
def cards(monkeypatch):
    return Cards(monkeypatch)


@pytest.fixture
def batches(monkeypatch):
    """The size of each batch that is trained."""
    sizes, train = [], torch_devices.train
    monkeypatch.setattr(
        torch_devices, "train", lambda batch, by: sizes.append(len(batch.tasks)) or train(batch, by)
    )
    return sizes


def bits(coder, images=IMAGES):
    found = cs.profiles(images, coder=coder, workers=1)
    return np.column_stack([found.bits, found.model_bits, found.data_bits])


def join(coder, models):
    return coder.join(models[:1], [list(map(cs.Part, models[1:], quadrants(IMAGE)))])


def fit_quadrants(coder):
    return coder.fit([IMAGE, *(IMAGE[at] for at in quadrants(IMAGE))])


# The current device


@pytest.mark.parametrize(("device", "index"), [("cuda", 1), ("auto", 1), ("cuda:0", 0)])
@pytest.mark.parametrize("from_a_worker", [False, True])
def test_cuda_is_the_callers_current_device_on_every_thread(cards, device, index, from_a_worker):
    coder = CPU.with_params(device=device)

    def use(*_):
        cs.fit(IMAGE, coder=coder)
        return coder.hardware_name()

    torch.cuda.set_device(1)
    assert (parallel_map(use, [0], 1)[0] if from_a_worker else use()) == f"card {index}"
    assert {sent[:2] for sent in cards.sent} == {(index, index)}
    assert torch.cuda.current_device() == 1


def test_a_card_that_is_not_there_is_refused():
    with pytest.raises(ValueError, match="no CUDA device 'cuda:2'"):
        cs.fit(IMAGE, coder=CPU.with_params(device="cuda:2"))


# Probing


def no_driver(monkeypatch, *, has_card):
    def init():
        raise RuntimeError("Found no NVIDIA driver on your system.")

    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.cuda, "init", init)
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr(gpu, "has_card", lambda: has_card)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("CUDA error: no kernel image is available for execution on the device", "too old.*capability 6.1"),
        ("CUDA error: out of memory", "cuda:0 is full"),
        (
            "CUDA error: CUDA-capable device(s) is/are busy\nFor debugging consider",
            r"does not work \(.*busy\)",
        ),
        ("little memory", "is full, with 100 MiB free"),
        ("no driver", "no driver that torch can use.*Found no NVIDIA driver"),
    ],
)
def test_a_useless_card_is_a_note_for_auto_and_an_error_for_cuda(cards, monkeypatch, fault, message):
    if fault == "no driver":
        no_driver(monkeypatch, has_card=True)
    elif fault == "little memory":
        cards.free = 100 * 2**20
    else:
        cards.error = torch.AcceleratorError(fault)
    with pytest.warns(RunWarning, match=f"{message}.*on the CPU instead") as notes:
        assert_array_equal(bits(AUTO, IMAGES[:1]), bits(CPU, IMAGES[:1]))
    assert (len(notes), AUTO.hardware_name()) == (1, "cpu")
    with pytest.raises(ValueError, match=f"{message}.*choose 'cpu' or 'auto'"):
        cs.fit(IMAGE, coder=CUDA)


@pytest.mark.parametrize("hidden", [False, True])
def test_no_note_is_given_where_no_card_is_expected(monkeypatch, hidden):
    no_driver(monkeypatch, has_card=hidden)
    if hidden:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert AUTO.hardware_name() == "cpu"  # a warning would be an error


def test_a_card_is_found_on_the_bus(tmp_path):
    for slot, vendor, kind in [
        ("a", "0x8086", "0x030000"),
        ("b", "0x10de", "0x040300"),
        ("c", "0x10de", "0x030200"),
    ]:
        assert not gpu.has_card(tmp_path)
        (tmp_path / slot).mkdir()
        (tmp_path / slot / "vendor").write_text(f"{vendor}\n")
        (tmp_path / slot / "class").write_text(f"{kind}\n")
    assert gpu.has_card(tmp_path)
    assert not gpu.has_card(tmp_path / "missing")


def test_a_named_card_is_probed_again_once_it_is_freed(cards):
    cards.free = 0
    with pytest.raises(ValueError, match="full"):
        CUDA.hardware_name()
    cards.free = 2**30
    assert CUDA.hardware_name() == "card 0"


# Memory


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError("Tried to allocate 2.00 GiB"),
        torch.AcceleratorError("CUDA error: out of memory"),
        RuntimeError("CUDA driver error: out of memory"),
        RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
        RuntimeError("CUDA error: CUBLAS_STATUS_NOT_INITIALIZED when calling `cublasCreate(handle)`"),
        RuntimeError("DefaultCPUAllocator: can't allocate memory: you tried to allocate 8 bytes."),
        RuntimeError("DefaultCPUAllocator: not enough memory: you tried to allocate 8 bytes."),
        RuntimeError("std::bad_alloc"),
        MemoryError(),
    ],
    ids=repr,
)
def test_want_of_memory_halves_a_batch_down_to_one_patch(monkeypatch, error):
    train, room = torch_devices.train, 1

    def cramped(batch, trainer):
        if len(batch.tasks) > room:
            raise error
        return train(batch, trainer)

    expected = [model.data_bits for model in CUDA.fit(IMAGES[:3])]
    monkeypatch.setattr(torch_devices, "train", cramped)
    assert_allclose([model.data_bits for model in CUDA.fit(IMAGES[:3])], expected, rtol=1e-4)
    room = 0
    with pytest.raises(MemoryError, match="16×16 does not fit on cuda:0; use a smaller image or the CPU"):
        CUDA.fit(IMAGES)


def test_the_hosts_allocator_is_recognised_by_its_real_words():
    with pytest.raises(RuntimeError) as refusal:
        torch.empty(2**60, dtype=torch.uint8)
    assert gpu.is_out_of_memory(refusal.value)


def test_another_error_is_passed_on(cards):
    CUDA.hardware_name()
    cards.error = torch.AcceleratorError("CUDA error: an illegal memory access was encountered")
    with pytest.raises(torch.AcceleratorError, match="illegal"):
        CUDA.fit(IMAGES)


def test_batches_follow_the_cards_memory(cards, batches):
    CUDA.hardware_name()
    for cards.free in (2**30, 2**21, 2**20):
        CUDA.fit(IMAGES)
    assert batches == [4, 2, 2, 1, 1, 1, 1]


@pytest.mark.parametrize(("free", "stay"), [(2**30, True), (2**14, False)])
def test_weights_stay_on_a_card_that_has_room_for_them(cards, monkeypatch, free, stay):
    expected, read, read_back = join(CUDA, fit_quadrants(CUDA)), [], torch_trainer.read_back
    monkeypatch.setattr(torch_trainer, "read_back", lambda x: read.append(x.shape) or read_back(x))
    cards.free = free
    models = fit_quadrants(CUDA)
    cards.sent.clear()
    assert_allclose(join(CUDA, models), expected, rtol=1e-3)
    for moved in (read, [shape for *_, shape in cards.sent]):
        assert any(PARAMETERS in shape for shape in moved) != stay


def test_models_from_a_card_are_joined_on_the_cpu_and_pickled_without_torch():
    models = fit_quadrants(CUDA)
    expected, pickled = join(CUDA, models), pickle.dumps(models)
    assert b"torch" not in pickled
    assert_array_equal(join(CUDA, [*models[:3], *pickle.loads(pickled)[3:]]), expected)
    assert_allclose(join(CPU, models), expected, rtol=1e-3)


# TF32


def precisions():
    try:
        older = torch.get_float32_matmul_precision()
    except RuntimeError:
        older = None
    return torch.backends.cuda.matmul.fp32_precision, torch.backends.mkldnn.matmul.fp32_precision, older


@pytest.fixture
def default_precision():
    yield
    torch.set_float32_matmul_precision("highest")
    for backend in (torch.backends, torch.backends.cuda.matmul, torch.backends.mkldnn.matmul):
        backend.fp32_precision = "none"


@pytest.mark.usefixtures("default_precision")
@pytest.mark.parametrize(
    "allow",
    [
        lambda: torch.set_float32_matmul_precision("high"),
        lambda: torch.set_float32_matmul_precision("medium"),
        lambda: setattr(torch.backends.cuda.matmul, "allow_tf32", True),
        lambda: setattr(torch.backends.cuda.matmul, "fp32_precision", "tf32"),
        lambda: setattr(torch.backends, "fp32_precision", "tf32"),
    ],
)
def test_the_hosts_tf32_is_off_during_training_and_then_as_it_was(monkeypatch, allow):
    allow()
    before, during, bmm = precisions(), set(), torch.bmm
    CUDA.hardware_name()
    monkeypatch.setattr(torch, "bmm", lambda *a, **k: during.add(precisions()) or bmm(*a, **k))
    cs.fit(IMAGE, coder=CUDA)
    assert during == {("ieee", "ieee", "highest")}
    assert precisions() == before
    assert before[0] == "tf32"


@pytest.mark.usefixtures("default_precision")
def test_tf32_stays_off_until_the_last_of_two_calls_ends(monkeypatch):
    torch.set_float32_matmul_precision("high")
    started, finish, train = threading.Event(), threading.Event(), torch_devices.train

    def first_one_waits(*arguments):
        if not started.is_set():
            started.set()
            finish.wait(60)
        return train(*arguments)

    monkeypatch.setattr(torch_devices, "train", first_one_waits)
    with ThreadPoolExecutor(1) as thread:
        first = thread.submit(cs.fit, IMAGE, coder=CUDA)
        assert started.wait(60)
        cs.fit(IMAGE, coder=CUDA)
        meanwhile = torch.get_float32_matmul_precision()
        finish.set()
        first.result()
    assert (meanwhile, torch.get_float32_matmul_precision()) == ("highest", "high")


# The fused kernels


@pytest.mark.parametrize(
    ("shape", "options"),
    [((16, 16, 3), {}), ((17, 21, 2), {"width": 20, "layers": 3, "intensities": 7})],
)
def test_the_fused_kernels_train_as_the_plain_ones(cards, shape, options):
    coder = CUDA.with_params(**options)
    images = [waves(seed, *shape, coder.intensities) for seed in range(4)]
    images[1][:8] = 1
    images[2][8:, 8:] = np.random.default_rng(0).integers(4, size=images[2][8:, 8:].shape)  # stops early
    assert_allclose(bits(coder, images), bits(PLAIN.with_params(**options), images), rtol=2e-3)
    assert cards.launches.count("compstruct_adamw") > coder.steps


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("2 * sigmoid - 1", "sigmoid", "other losses"),
        ("gradient * -10", "gradient * 10", "other gradients"),
        ("clipped * clipped", "clipped", "other squares"),
        ("- rate *", "+ rate *", "other updates"),
        ("return 1;", "return z / 0 * 0;", "other losses"),
        ("return z;", "return undeclared;", r"do not run \(Command"),
    ],
)
def test_a_faulty_kernel_is_found_in_its_first_step(cards, monkeypatch, right, wrong, message):
    def launch(code, *rest):
        return cards.launch(code.replace(right, wrong), *rest)

    monkeypatch.setattr(torch._C, "_cuda_jiterator_compile_and_launch_kernel", launch)
    with pytest.warns(RunWarning, match=f"fused kernels for cuda:0.*{message}.*plain") as notes:
        assert_array_equal(bits(CUDA, IMAGES[1:2]), bits(PLAIN, IMAGES[1:2]))
    assert len(notes) == 1
    assert cards.launches.count("compstruct_adamw") <= 1


def test_want_of_memory_in_the_check_does_not_condemn_the_kernels(cards, monkeypatch):
    errors = [torch.OutOfMemoryError()]

    def launch(*arguments):
        if errors:
            raise errors.pop()
        return cards.launch(*arguments)

    monkeypatch.setattr(torch._C, "_cuda_jiterator_compile_and_launch_kernel", launch)
    CUDA.fit(IMAGES)
    assert cards.launches.count("compstruct_adamw") > CUDA.steps


def test_a_gpu_says_that_it_ignores_bf16():
    with pytest.warns(RunWarning, match="the GPU trains in float32"):
        cs.fit(IMAGE, coder=CUDA.with_params(precision="bf16"))


def test_a_card_whose_lazy_start_fails_is_a_note_for_auto(cards):
    cards.error = torch.cuda.DeferredCudaCallError("CUDA call failed lazily")
    with pytest.warns(RunWarning, match="failed lazily.*on the CPU instead"):
        assert_array_equal(bits(AUTO, IMAGES[:1]), bits(CPU, IMAGES[:1]))
