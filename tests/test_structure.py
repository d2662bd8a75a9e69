"""How the package is arranged."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import chaoslib as cl

LAYERS = [
    {"errors", "paths"},
    {"settings", "results", "neural"},
    {"series", "store"},
    {"kernels", "reading"},
    {"datasets", "systems", "phase_space"},
    {"invariants", "refinement"},
    {"hypothesis_tests", "classifiers", "forecasters"},
    {"diagnosis", "benchmark"},
    {"plots", "report"},
    {"commands"},
    {"__main__"},
]


def test_imports_run_one_way():
    layer = {name: number for number, names in enumerate(LAYERS) for name in names}
    package = Path(cl.__file__).parent
    for path in set(package.rglob("*.py")) - {package / "__init__.py"}:
        own = path.relative_to(package).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("chaoslib"):
                for other in node.module.split(".")[1:2] or [alias.name for alias in node.names]:
                    assert other == own or layer[other] < layer[own], f"{path} imports {other}"


def test_compiled_code_is_only_in_the_kernels():
    package = Path(cl.__file__).parent
    compiling = {
        path.parent.name for path in package.rglob("*.py") if re.search(r"@kernel|import numba", path.read_text())
    }
    assert compiling == {"kernels"}


def test_importing_diagnosing_and_forecasting_load_no_heavy_library():
    code = (
        "import sys, chaoslib as cl; x = cl.datasets.load('laser')[:600];"
        "str(cl.diagnose(x)), str(cl.forecast(x, leads=1));"
        ""
        "print(*{'tensorflow', 'keras', 'matplotlib', 'seaborn'} & set(sys.modules))"
    )
    assert not subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.strip()
