"""What is sent to AWS: the template, the image's sources and the desktop's policy."""

import io
import json
import re
import subprocess
import sys
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import grimp
import pytest
from cfnlint import api as cfn_lint
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from handoff_voice.cloud.deployment import sources
from handoff_voice.cloud.deployment.policy import policy_for
from handoff_voice.store.dynamo.layout import TABLE
from tests.support.aws_cloud_iam import actions_of, listed
from tests.support.aws_cloud_stacks import load

ROOT = Path(__file__).parents[2]
HERE = Path(sources.__file__).parent
RESOURCES = load(sources.template())["Resources"]
ROLES = {k: v["Properties"] for k, v in RESOURCES.items() if v["Type"] == "AWS::IAM::Role"}
DESKTOP = policy_for("handoff", "aws", "us-east-1", "123456789012")
IN_THE_IMAGE = {
    "sys_platform": "linux",
    "platform_system": "Linux",
    "platform_machine": "aarch64",
    "python_version": "3.12",
    "python_full_version": "3.12.0",
}


def statements(role):
    policies = ROLES[role]["Policies"]
    return [each for policy in policies for each in policy["PolicyDocument"]["Statement"]]


def pins(path):
    wanted = map(Requirement, path.read_text().splitlines())
    return {r.name: r.specifier for r in wanted if not r.marker or r.marker.evaluate(IN_THE_IMAGE)}


def test_cfn_lint_finds_nothing():
    config = cfn_lint.ManualArgs(regions=["us-east-1"], include_checks=["I"])
    assert cfn_lint.lint(sources.template(), config=config) == []


def test_the_table_is_the_stores():
    table = dict(RESOURCES["Table"]["Properties"])
    assert table.pop("PointInTimeRecoverySpecification") == {"PointInTimeRecoveryEnabled": True}
    del table["TableName"], table["Tags"]
    assert table == TABLE


def test_no_update_can_reset_the_secret():
    assert set(RESOURCES["Secret"]["Properties"]) == {"Name", "Description"}


def test_the_function_is_the_typed_file():
    assert RESOURCES["Tick"]["Properties"]["Code"]["ZipFile"] == (HERE / "tick.py").read_text()


@pytest.mark.parametrize("role", ROLES)
def test_a_role_serves_only_this_account_and_names_what_it_may_touch(role):
    (trust,) = ROLES[role]["AssumeRolePolicyDocument"]["Statement"]
    assert any("aws:SourceAccount" in keys for keys in trust["Condition"].values())
    anywhere = [each for each in statements(role) if "*" in listed(each["Resource"])]
    assert actions_of(anywhere) <= {"ecr:GetAuthorizationToken", "logs:DescribeLogGroups"}
    assert not [action for action in actions_of(statements(role)) if re.search(r"\*|Scan", action)]


def test_a_desktop_may_do_to_the_data_what_the_runtime_may():
    data = re.compile(r"dynamodb:(?!Describe)|secretsmanager:(?!Describe)|.*MemoryRecords")
    runtime, desktop = actions_of(statements("RuntimeRole")), actions_of(DESKTOP["Statement"])
    assert set(filter(data.match, desktop)) == set(filter(data.match, runtime))


def test_the_desktops_policy_is_valid_and_fits_a_managed_policy():
    policy = {"Type": "AWS::IAM::ManagedPolicy", "Properties": {"PolicyDocument": DESKTOP}}
    config = cfn_lint.ManualArgs(regions=["us-east-1"])
    assert cfn_lint.lint(json.dumps({"Resources": {"Policy": policy}}), config=config) == []


def test_the_image_has_the_desktops_versions_and_nothing_for_sound_or_a_screen():
    image, desktop = pins(HERE / "requirements.txt"), pins(ROOT / "requirements.txt")
    assert image == {name: desktop[name] for name in image}, "run: make lock"
    asked = {line for line in (HERE / "requirements.in").read_text().splitlines() if line[0] != "#"}
    assert asked <= set(image), "run: make lock"
    assert not {"faster-whisper", "onnxruntime", "pystray", "pywebview", "sounddevice"} & set(image)


def test_the_image_has_every_library_that_the_runtime_can_import():
    """The other tests run it in this environment, which has the desktop's libraries too."""
    own = ("handoff_voice", "scheduler", "speech")
    graph = grimp.build_graph(
        *own, include_external_packages=True, exclude_type_checking_imports=True, cache_dir=None
    )
    # Connectors are imported by name.
    waiting = {"handoff_voice.agentcore", *graph.find_descendants("handoff_voice.connectors")}
    reached = set()
    while waiting:
        reached.add(module := waiting.pop())
        package = module.rpartition(".")[0] or module
        waiting |= {package, *graph.find_modules_directly_imported_by(module)} - reached
    libraries = {name for name in reached if "." not in name} - {*own, *sys.stdlib_module_names}
    makers, image = packages_distributions(), set(pins(HERE / "requirements.txt"))
    lacking = [x for x in libraries if not image & set(map(canonicalize_name, makers.get(x, [])))]

    assert {"strands", "imapclient"} <= libraries
    assert lacking == [], "add them to requirements.in, and run: make lock"


def test_the_zip_does_not_depend_on_the_system_or_on_what_lies_about(tmp_path, monkeypatch):
    packed = sources.archive()
    with zipfile.ZipFile(io.BytesIO(packed)) as zipped:
        for name in reversed(zipped.namelist()):
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(zipped.read(name).replace(b"\n", b"\r\n"))
    for stray in ("releases.txt", "._agentcore.py", "agentcore.pyc", ".DS_Store"):
        (tmp_path / "handoff_voice" / stray).write_text("stray")
    monkeypatch.setattr(sources, "_ROOT", tmp_path)
    monkeypatch.setattr(sources, "_HERE", tmp_path)
    monkeypatch.setattr(sys, "platform", "win32")
    repacked = sources.archive.__wrapped__()
    monkeypatch.undo()
    assert repacked == packed


def test_importing_the_package_does_not_load_boto3():
    code = "import sys, handoff_voice.cloud.deployment; sys.exit('botocore' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0
