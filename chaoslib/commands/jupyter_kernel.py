"""The Jupyter kernel in which a command runs a notebook."""

import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ipykernel.kernelspec import make_ipkernel_cmd
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager

# Clusters set MPLBACKEND=Agg, under which a notebook would hold no figures.
INLINE_FIGURES = {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
MAX_SOCKET_FOLDER = 70  # a socket's whole path may have about 100 bytes


class Kernel(NamedTuple):
    manager: type
    kill: Callable[[], None]


@contextmanager
def own_kernel(environment: Mapping[str, str]) -> Iterator[Kernel]:
    """A kernel of this Python, since an installed "python3" kernel may belong to another environment."""
    managers: list[Any] = []
    # Kernels that start together can pick the same free TCP port, so sockets are files where they can be.
    transport = "ipc" if os.name == "posix" else "tcp"
    too_long = transport == "ipc" and len(os.fsencode(tempfile.gettempdir())) > MAX_SOCKET_FOLDER

    class OwnPython(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            super().__init__(transport=transport, connection_file=str(Path(sockets) / "kernel.json"), **options)
            managers.append(self)

        @property
        def kernel_spec(self) -> KernelSpec:
            command = make_ipkernel_cmd(extra_arguments=["--log-level=ERROR", "--HistoryManager.enabled=False"])
            literal = {name: value.replace("$", "$$") for name, value in {**INLINE_FIGURES, **environment}.items()}
            return KernelSpec(argv=command, language="python", env=literal)

    def kill() -> None:
        for manager in managers:
            if process := getattr(manager.provisioner, "process", None):
                process.kill()

    with tempfile.TemporaryDirectory(dir="/tmp" if too_long else None) as sockets:
        yield Kernel(OwnPython, kill)
