import json
from pathlib import Path

import pytest

from autogen.cli import jsonc
from tests.tooling.support import autogen

pytestmark = pytest.mark.usefixtures("project")
VSCODE = Path(".vscode/settings.json")
KEY = "xml.fileAssociations"
OTHER = '{"pattern": "pom.xml", "systemId": "file://x/*y*/"}'


def install_over(text):
    VSCODE.parent.mkdir()
    VSCODE.write_bytes(text.encode())
    autogen("schema", "--install")
    return VSCODE.read_bytes().decode()


def test_the_settings_name_schemas_that_exist():
    printed = json.loads(autogen("schema").stdout)[KEY]
    assert not VSCODE.exists()
    autogen("schema", "--install")
    installed = json.loads(VSCODE.read_text())[KEY]
    assert [e["pattern"] for e in installed] == [
        "**/*.AutoComponent.xml",
        "**/*.AutoTypes.xml",
        "**/*.AutoPrefabs.xml",
    ]
    assert all(Path(entry["systemId"]).is_file() for entry in printed + installed)


@pytest.mark.parametrize(
    "before",
    [
        "",
        "{}",
        "// Only a comment",
        '\ufeff{\r\n\t// "xml.fileAssociations": [],\r\n\t"a": "//{", /* } */\r\n}\r\n',
        f'{{ // Mine\n  "[xml]": {{"{KEY}": []}}\n}}',
        f'{{"{KEY}": [/* none */]}}',
        f'{{\n  "a": 1e-3,\n  "{KEY}": [\n    {OTHER}, // Maven\n  ]\n}}',
    ],
)
def test_installing_only_adds_to_the_settings_and_only_once(before):
    after = install_over(before)
    remaining = iter(after)
    assert all(character in remaining for character in before)
    assert after.count("\n") == after.count("\r\n") or "\r" not in before
    old, new = (jsonc.loads(text.lstrip("\ufeff")) for text in (before, after))
    assert new[KEY][0]["systemId"] == ".autogen/AutoComponent.xsd"
    assert new.pop(KEY)[3:] == old.pop(KEY, [])
    assert new == old
    assert "up to date" in autogen("schema", "--install").stderr


@pytest.mark.parametrize("text", ['{"a": }', "[]", f'{{"{KEY}": 1}}', "{/* open"])
def test_settings_that_cannot_be_understood_are_left_alone(text):
    VSCODE.parent.mkdir()
    VSCODE.write_text(text)
    assert "cannot add to" in autogen("schema", "--install", exit_code=2).stderr
    assert VSCODE.read_text() == text
    assert not Path(".autogen").exists()
