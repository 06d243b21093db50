import pytest

from tests.scratch import notebook
from tf_leak_lint._settings.resolver import SettingsResolver

LOCK = '[[package]]\nname = "tensorflow-io"\nversion = "0.3.0"\n\n'
LOCK += '[[package]]\nname = "tensorflow"\nversion = "2.12.1"\n'


@pytest.fixture(autouse=True)
def no_ambient_keras(monkeypatch):
    for name in ("KERAS_BACKEND", "TF_USE_LEGACY_KERAS"):
        monkeypatch.delenv(name, raising=False)


def options(project, files=None, name="train.py"):
    for file, content in (files or {}).items():
        project.write(file, content)
    return SettingsResolver().for_path(project.root / name).options


def version(project, name="train.py"):
    return options(project, name=name).tensorflow


@pytest.mark.parametrize(
    ("requirements", "expected"),
    [
        ("tensorflow==2.12.0", "2.12"),
        ("Tensorflow_GPU == 1.15.5  # old", "1.15"),
        ("tensorflow[and-cuda]==2.21.* ; sys_platform == 'linux'", "2.21"),
        ("tensorflow==2.12.0rc1 \\\n  --hash=sha256:00", "2.12"),
        ("tensorflow~=2.12.0", "2.12"),
        ("tensorflow>=2.12,<2.13", "2.12"),
        ("tensorflow >= 2.12.0, <= 2.12.1", "2.12"),
        ("tensorflow==2.10.0\ntensorflow-macos==2.10.1", "2.10"),
        ("tensorflow>2.12.0,<2.12.5", "2.12"),
        ("tensorflow>=2.11,!=2.11.*,<2.13", "2.12"),
        ("tensorflow==2.12.0+nv23.6", "2.12"),
        ("nvidia-tensorflow[horovod]==1.15.5+nv22.12", "1.15"),
        ("tf-nightly==2.17.0.dev20240301", "2.17"),
        ("tensorflow>=2\ntensorflow==2.12.0", "2.12"),
        ("tensorflow=2.12.0=gpu_py311h65739b5_0", "2.12"),
        ("tensorflow @ file:///wheels/tensorflow-2.12.0-cp311-cp311-linux_x86_64.whl", "2.12"),
        ("wheels\\tensorflow_gpu-1.14.0-cp37-cp37m-win_amd64.whl", "1.14"),
        ("tensorflow==0.12.1", "0.12"),
        ("tensorflow~=1.15", "1.15"),
        ("tensorflow<2", "1"),
        ("tensorflow>=1.12,<2.0.0", "1.12-1.15"),
        ("tensorflow~=2.12", "2.12+"),
        ("tensorflow>=2.12", "2.12+"),
        ("tensorflow>=2.12,<2.13.1", "2.12-2.13"),
        ("tensorflow==2.*", "2"),
        ("tensorflow==2.10.0\ntensorflow-macos==2.12.0", "2.10-2.12"),
        ("tensorflow==2.10.0; os_name == 'nt'\ntensorflow>=2.16; os_name != 'nt'", "2.10+"),
        ("tensorflow>=1.15", "1.15+"),
        ("tensorflow=>2.0", None),
        ("tensorflow===latest", None),
        ("tensorflow", None),
        ("# tensorflow==2.12.0\ntensorflow-hub==0.12.0\nmy-tensorflow==1.0", None),
    ],
)
def test_a_requirement_gives_as_much_of_the_version_as_it_fixes(project, requirements, expected):
    project.write("requirements.txt", f"numpy==1.24\n{requirements}\n")
    assert version(project) == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("uv.lock", LOCK),
        ("poetry.lock", LOCK.replace("\n", "\r\n")),
        ("Pipfile.lock", '{"default": {"tensorflow": {"hashes": [], "version": "==2.12.0"}}}'),
        ("requirements.txt", "tensorflow==2.12.0\r\n".encode("utf-16")),
        ("requirements.txt", "\ufefftensorflow==2.12.0"),
        ("requirements/base.txt", "tensorflow==2.12.0"),
        ("dev-requirements.txt", "tensorflow==2.12.0"),
        ("requirements_gpu.txt", "tensorflow==2.12.0"),
        ("requirementsGPU.txt", "tensorflow==2.12.0"),
        ("conda.yaml", "dependencies: [python=3.11, 'tensorflow>=2.12,<2.13']"),
        ("environment.yml", "dependencies:\n- pip:\n  - tensorflow==2.12.0\n"),
        ("setup.cfg", "[options]\ninstall_requires =\n  numpy\n  tensorflow~=2.12.0  # 100%"),
        ("setup.py", "setup(keywords=['tensorflow<2'], install_requires=['tensorflow==2.12.0'])"),
        (
            "setup.py",
            "A = []\nA.append('tensorflow==2.12.0')\nsetup(**{'install_requires': A + B})",
        ),
        ("setup.py", "def a():\n return ['tensorflow==2.12.0']\nsetup(install_requires=a())"),
        ("setup.py", "V = '2.12'\nsetup(install_requires=['tensorflow' + f'=={V}.0'])"),
        ("pyproject.toml", '[tool.pixi.target.linux-64.dependencies]\ntensorflow = "~=2.12.1"'),
        ("pixi.toml", '[dependencies]\ntensorflow = "2.12.*"'),
        ("pyproject.toml", '[project.optional-dependencies]\ntf = ["tensorflow==2.12.0"]'),
        (
            "pyproject.toml",
            '[project]\nkeywords = ["tensorflow"]\ndependencies = ["tensorflow (>=2.12,<2.13)"]',
        ),
        ("pyproject.toml", '[tool.poetry.dependencies]\ntensorflow = {version = "~2.12"}'),
        ("Dockerfile", "FROM --platform=linux/amd64 tensorflow/tensorflow:2.12.0-gpu AS base"),
        ("docker/Dockerfile", "FROM python\nRUN pip3 install -U \\\n  'tensorflow==2.12.0' && ls"),
        ("Dockerfile", "FROM tensorflow/tensorflow:2.9.0\nRUN pip install tensorflow~=2.12.0"),
        (".venv/lib/python3.11/site-packages/tensorflow_cpu-2.12.1.dist-info/METADATA", ""),
        ("venv/Lib/site-packages/tensorflow-2.12.1.dist-info/METADATA", ""),
        ("Dockerfile", "ARG TAG=2.12.0\nFROM tensorflow/tensorflow:${TAG}-gpu"),
        ("requirement.txt", "tensorflow==2.12.0"),
        ("environment.yml", "dependencies:\n  - python=3.8\n  - tensorflow>=2.12,!=2.13.*"),
        ("Pipfile", '[packages]\ntensorflow = "==2.12.0"'),
    ],
)
def test_each_kind_of_project_file_is_read(project, name, content):
    project.write(name, content)
    assert version(project, "src/train.py") == "2.12"


@pytest.mark.parametrize(
    ("spelling", "expected"),
    [
        ("tensorflow=2.12.0=gpu_py311h65739b5_0", "2.12"),
        ("tensorflow==2.12.0=gpu_py311h65739b5_0", "2.12"),
        ("conda-forge/linux-64::tensorflow=2.12", "2.12"),
        ("tensorflow 2.12.*", "2.12"),
        ("tensorflow 2.12.0 gpu_py311*", "2.12"),
        ("tensorflow=2.12*=cuda*", "2.12"),
        ("tensorflow-base==2.12*", "2.12"),
        ("tensorflow[version='>=2.12,<2.13']", "2.12"),
        ('"tensorflow >=2.12,<2.13.0a0"', "2.12"),
        ("tensorflow=2.1", "2.1"),
        ("tensorflow-gpu=1", "1"),
        ("tensorflow 1.14|1.15", "1.14-1.15"),
        ("tensorflow=*=gpu_py311", None),
    ],
)
def test_condas_spellings(project, spelling, expected):
    project.write("environment.yml", f"dependencies:\n  - python=3.11\n  - {spelling}\n")
    assert version(project) == expected


@pytest.mark.parametrize(
    ("spelling", "expected"),
    [
        ('"2.12.0"', "2.12"),
        ('"^2.12"', "2.12+"),
        ('"^1.15"', "1.15"),
        ('">=2.12 <2.13"', "2.12"),
        ('"~1.14 || ~1.15"', "1.14-1.15"),
        (
            '[{version = "2.10.0", platform = "win32"}, {version = "^2.16", platform = "linux"}]',
            "2.10+",
        ),
        ('"*"', None),
    ],
)
def test_poetrys_spellings(project, spelling, expected):
    project.write("pyproject.toml", f"[tool.poetry.dependencies]\ntensorflow = {spelling}")
    assert version(project) == expected


EXTRA = '[project.optional-dependencies]\ntf1 = ["tensorflow==1.15.5"]\n'
LOOSE = '[project]\ndependencies = ["tensorflow>=1.15"]\n'
PIN = "tensorflow==2.12.0"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"requirements.in": "tensorflow>=2", "requirements.txt": PIN}, "2.12"),
        ({"pyproject.toml": LOOSE, "requirements-dev.txt": PIN}, "2.12"),
        (
            {"requirements.txt": "tensorflow", "setup.py": f"setup(install_requires={PIN!r})"},
            "2.12",
        ),
        ({"requirements.txt": "-r deps/a.pip", "deps/a.pip": "-rb", "deps/b": PIN}, "2.12"),
        ({"requirements.txt": "tensorflow\n--constraint=my pins.txt", "my pins.txt": PIN}, "2.12"),
        ({"environment.yml": "- pip:\n  - -r pins.txt", "pins.txt": PIN}, "2.12"),
        ({"requirements.txt": f"-r requirements.txt\n-r missing.txt\n-r \0\n{PIN}"}, "2.12"),
        ({"requirements.txt": PIN, "requirements-tf1.txt": "tensorflow==1.15.5"}, "2.12"),
        ({"requirements.txt": PIN, "requirements-dev.txt": "tensorflow==2.21.0"}, "2.12"),
        ({"requirements.txt": "tensorflow", "requirements-tf1.txt": "tensorflow<2"}, None),
        ({"requirements-tf2.txt": PIN, "requirements-tf1.txt": "tensorflow<2"}, "0.0-2.12"),
        (
            {
                "requirements.txt": "-r requirements/tf2.txt",
                "requirements/tf1.txt": "tensorflow<2",
                "requirements/tf2.txt": PIN,
            },
            "2.12",
        ),
        ({"pyproject.toml": LOOSE + EXTRA}, "1.15+"),
        ({"pyproject.toml": EXTRA, "requirements.txt": PIN}, "2.12"),
        (
            {
                "setup.py": f"setup(install_requires=[{PIN!r}], extras_require=TF1)\n"
                "TF1 = {'tf1': ['tensorflow<2']}"
            },
            "2.12",
        ),
        (
            {"setup.py": "print 'tensorflow'", "setup.cfg": "tensorflow", "Pipfile": "tensorflow"},
            None,
        ),
    ],
)
def test_several_files_narrow_each_other_but_an_option_overrules_nothing(project, files, expected):
    assert options(project, files).tensorflow == expected


@pytest.mark.parametrize(
    ("files", "keras", "backend"),
    [
        ({"requirements.txt": "Keras==2.2.4\ntorch"}, "2.2", None),
        ({"requirements.txt": "keras==3.4.1\njax[cuda12]"}, "3.4", "jax"),
        ({"requirements.txt": "keras>=3\ntorch"}, "3", "torch"),
        ({"requirements.txt": "keras>=3\ntorch\ntensorflow"}, "3", None),
        ({"requirements.txt": "keras>=3\ntorch\njax"}, "3", None),
        ({"requirements.txt": "keras\ntorch"}, None, None),
        ({"requirements.txt": "tensorflow>=2.4\nkeras-tuner==1.4.7"}, None, None),
        ({"requirements.txt": "tensorflow", "requirements-tf1.txt": "keras==2.2.4"}, None, None),
        ({".env": "# KERAS_BACKEND=torch\nKERAS_BACKEND='jax'\r\n"}, None, "jax"),
        ({".envrc": 'export KERAS_BACKEND="${KERAS_BACKEND:-torch}"'}, None, "torch"),
        ({"Dockerfile": "FROM python\nENV KERAS_BACKEND jax"}, None, "jax"),
        ({"environment.yml": "variables:\n  KERAS_BACKEND: torch"}, None, "torch"),
        ({".env": "KERAS_BACKEND=jax", "Dockerfile": "ENV KERAS_BACKEND=torch"}, None, None),
        ({".env": "KERAS_BACKEND=theano"}, None, None),
        ({".env": "KERAS_BACKEND=jax", "requirements.txt": PIN}, None, None),
    ],
)
def test_keras_and_its_back_end(project, files, keras, backend):
    found = options(project, files, "src/train.py")
    assert (found.keras, found.backend) == (keras, backend)


def test_the_back_end_setting_beats_the_environment_which_beats_files(project, monkeypatch):
    monkeypatch.setenv("KERAS_BACKEND", "torch")
    assert options(project, {".env": "KERAS_BACKEND=jax"}).backend == "torch"
    project.configure('keras = "3.4.1"\nbackend = "tensorflow"')
    assert (options(project).keras, options(project).backend) == ("3.4", "tensorflow")


def test_verbose_says_what_was_taken_and_from_where(project):
    project.write("a/requirements.in", "tensorflow>=2")
    project.write("a/requirements.txt", PIN)
    project.write("b/requirements.txt", "tensorflow")
    project.write("c/.env", "KERAS_BACKEND=jax")
    project.configure('keras = "3"', "c")
    for folder in "abc":
        project.write(f"{folder}/train.py", "")
    assert project.run("-v").err.splitlines()[:-1] == [
        "note: the TensorFlow version is 2.12, from a/requirements.txt",
        "note: the TensorFlow version is unknown: it is left open by b/requirements.txt",
        "note: the TensorFlow version is unknown: no setting or file names it",
        "note: the Keras version is 3, from c/pyproject.toml",
        "note: the back end is jax, from KERAS_BACKEND in c/.env",
    ]


def test_the_setting_beats_the_lock_file_which_beats_requirements(project):
    project.write("requirements.txt", "tensorflow==2.21.0")
    project.write("uv.lock", LOCK)
    assert version(project) == "2.12"
    project.configure('tensorflow = "1.15"')
    assert version(project) == "1.15"


def test_the_nearest_folder_that_names_tensorflow_decides(project):
    project.write("requirements.txt", "tensorflow==2.12.0")
    project.write("loose/requirements.txt", "tensorflow")
    project.write("silent/requirements.txt", "numpy")
    assert version(project, "loose/train.py") is None
    assert version(project, "silent/train.py") == "2.12"


def test_nothing_outside_the_repository_counts(project):
    project.write("../requirements.txt", "tensorflow==2.12.0")
    assert version(project) is None


INSTALLED = ".venv/lib/python3.11/site-packages/{}.dist-info/METADATA"


@pytest.mark.parametrize(
    ("requirement", "expected"),
    [
        ("tensorflow", ("2.21", "3.12")),
        ("tensorflow>=2.16", ("2.21", "3.12")),
        ("tensorflow<2.16", ("0.0-2.15", None)),
        ("keras==2.2.4", (None, "2.2")),
    ],
)
def test_the_environment_decides_only_among_what_the_files_allow(project, requirement, expected):
    files = {INSTALLED.format(name): "" for name in ("tensorflow-2.21.0", "keras-3.12.0")}
    found = options(project, {**files, "src/requirements.txt": requirement}, "src/train.py")
    assert (found.tensorflow, found.keras) == expected


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.ipynb", notebook('!pip install -q numpy "tensorflow==2.12.0"'), "2.12"),
        ("a.ipynb", notebook("x = 1", "%pip install tensorflow[and-cuda]~=2.12.0"), "2.12"),
        ("a.ipynb", notebook("%tensorflow_version 1.x"), "1"),
        ("a.ipynb", notebook("!pip install tensorflow keras_tuner==1.4"), "2.21"),
        ("a.ipynb", notebook("# !pip install tensorflow==2.12.0"), "2.21"),
        ("a.ipynb", notebook("print('pip install tensorflow==2.12.0')"), "2.21"),
        (
            "a.py",
            '# /// script\n# dependencies = [\n#   "tensorflow==2.12.0",\n# ]\n# ///\n',
            "2.12",
        ),
    ],
    ids=range(7),
)
def test_a_files_own_pin_beats_its_projects(project, name, content, expected):
    files = {"requirements.txt": "tensorflow==2.21.0", name: content}
    assert options(project, files, name).tensorflow == expected
    assert version(project, "other.py") == "2.21"


def test_a_project_file_that_cannot_be_parsed_is_named(project):
    project.write("Pipfile", '[packages\ntensorflow = "==2.12.0"')
    project.write("train.py", "# /// script\n# dependencies = [\n# ///\n")
    outcome = project.run()
    assert outcome.status == 0
    assert "warning: no version was taken from Pipfile, which cannot be read: " in outcome.err
    assert "warning: no version was taken from train.py, which cannot be read: " in outcome.err


GAN = """\
model = keras.Sequential()
model.compile("sgd", "mse")
model.trainable = False
model.train_on_batch(x, y)
"""
PACKAGE, THROUGH = "import keras\n", "from tensorflow import keras\n"
LEGACY = "import os\nos.environ['TF_USE_LEGACY_KERAS'] = '1'\n"


def severities(project, *flags):
    return [found["severity"] for found in project.findings("--no-cache", *flags)]


def test_with_no_version_a_fault_of_a_fresh_install_is_a_warning_that_names_it(project):
    project.write("train.py", PACKAGE + GAN)
    outcome = project.run()
    assert outcome.status == 1
    assert "warning[TFL603]" in outcome.out
    assert "with Keras 3, which a fresh install gives)" in outcome.out


@pytest.mark.parametrize(
    ("requirement", "header", "expected"),
    [
        ("tensorflow>=2.16", THROUGH, ["error"]),
        ("tensorflow>=2.12", THROUGH, ["warning"]),
        ("tensorflow>=2.4,<2.16", THROUGH, []),
        ("", THROUGH + "keras.ops.ones(1)\n", ["error"]),
        ("", PACKAGE + "from keras.layers.core import Dense\nDense(1)\n", []),
        ("", THROUGH + "print(keras.optimizers.Adam(lr=0.001))\n", []),
        ("", THROUGH + "print(keras.optimizers.Adam().lr)\n", []),
        ("", THROUGH + "keras.metrics.Mean().reset_states()\n", []),
        ("", THROUGH + "keras.layers.Layer().add_weight('kernel', shape=(1,))\n", []),
        ("", THROUGH + "keras.Sequential().save('exported')\n", []),
        ("", THROUGH + "keras.Sequential().save('last.h5')\n", ["warning"]),
        ("", THROUGH + "keras.Sequential().save_weights('last.h5')\n", []),
        ("", THROUGH + "keras.Sequential().save_weights('last.weights.h5')\n", ["warning"]),
        ("tensorflow>=2.16\ntf_keras", THROUGH, []),
        ("tensorflow>=2.16\ntf_keras", PACKAGE, ["error"]),
        ("tensorflow==2.21.0", LEGACY + THROUGH, []),
        ("tensorflow==2.21.0", LEGACY + PACKAGE, ["error"]),
    ],
)
def test_the_pins_and_the_code_decide_which_keras_it_is(project, requirement, header, expected):
    project.write("requirements.txt", requirement)
    project.write("train.py", header + GAN)
    assert severities(project) == expected


@pytest.mark.parametrize(("header", "expected"), [(THROUGH, []), (PACKAGE, ["error"])])
def test_the_legacy_variable_of_a_project_changes_only_tf_keras(project, header, expected):
    project.write(".env", "TF_USE_LEGACY_KERAS=1")
    project.write("requirements.txt", "tensorflow==2.21.0")
    project.write("train.py", header + GAN)
    assert severities(project) == expected


def test_the_flag_beats_the_setting_in_every_process(project):
    project.configure('tensorflow = "2.12"')
    project.write("a.py", PACKAGE + GAN)
    project.write("b.py", PACKAGE + GAN)
    assert severities(project) == []
    assert severities(project, "--tensorflow", "2.21", "-j2") == ["error", "error"]
    refused = project.run("--tensorflow", "latest")
    assert (refused.status, "such as 2.15, not `latest`" in refused.err) == (2, True)
