import subprocess
import sys


def test_the_generated_code_is_current(project):
    command = [sys.executable, "-m", "autogen", "generate", "--check"]
    assert subprocess.run(command, cwd=project).returncode == 0
