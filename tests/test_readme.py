import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


def run(folder, *arguments):
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, cwd=folder, check=True, capture_output=True, text=True
    ).stdout


def test_the_readmes_example_runs(tmp_path):
    blocks = dict(
        re.findall(r"```(xml|python)\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
    )
    (tmp_path / "definitions").mkdir()
    (tmp_path / "definitions/HealthComponent.AutoComponent.xml").write_text(
        blocks["xml"]
    )
    run(tmp_path, "-m", "autogen", "generate")
    assert run(tmp_path, "-c", blocks["python"]) == "40.0\n"


def test_the_quick_start_ends_in_agreement(tmp_path):
    shutil.copytree(ROOT / "examples/quickstart", tmp_path, dirs_exist_ok=True)
    run(tmp_path, "-m", "autogen", "generate")
    output = run(tmp_path, "play.py")
    assert "the spectator sees 75 hit points" in output
    assert output.splitlines()[-2].count("2.00 m") == 3
    assert "corrected 0 times" in output


def test_every_link_in_the_docs_leads_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        prose = re.sub(
            r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.S
        )
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
