#!/usr/bin/env bash
# Run the tests on Windows' Python and wheels, under Wine. The arguments are pytest's:
#
#     scripts/wine.sh --collect-only -q
#     scripts/wine.sh tests/test_worker.py
#
# It needs micromamba, uv, and Debian's wine, wine64 and binutils-mingw-w64-x86-64.
# The first run puts 3 GB in $LEAFTURN_WINE. Delete that folder's `ready` when pyproject.toml changes.
set -euo pipefail
cd "$(dirname "$0")/.."

folder=${LEAFTURN_WINE:-${XDG_CACHE_HOME:-$HOME/.cache}/leafturn-wine}
export WINEPREFIX=$folder/prefix WINEDEBUG=-all
# Wine's own C runtime lacks what NumPy calls, and crashes under OpenCV's threads. Python comes with Microsoft's.
export WINEDLLOVERRIDES='ucrtbase,concrt140,msvcp140=n,b;mscoree,mshtml,winemenubuilder.exe,winedbg.exe='
export KMP_AFFINITY=disabled  # torch would abort, asking Wine about the processors
unset PYTHONPATH PYTHONDONTWRITEBYTECODE

# Python under Wine cannot use a terminal or a file as its standard streams. Wine takes HOME for Documents.
windows() { : | HOME=$folder wine "$@" 2>&1 | cat; }

set_up() {
  mkdir -p "$folder"
  windows winecfg -v win10
  # Python 3.12 calls functions that Wine 8 lacks.
  [ -d "$folder/python" ] || micromamba create -yq -p "$folder/python" --platform win-64 -c conda-forge python=3.11

  # What is written in Rust wants this function, which Wine 8 has under another name.
  printf 'LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$folder/random.def"
  x86_64-w64-mingw32-ld --shared -e 0 "$folder/random.def" -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"

  windows "$folder/python/python.exe" -m venv --without-pip "$folder/venv"
  uv pip install --quiet --python-platform windows --python-version 3.11 --target "$folder/venv/Lib/site-packages" \
    --requirements pyproject.toml --extra dev torch==2.13.0 pip setuptools
  windows "$folder/venv/Scripts/python.exe" -m pip install --quiet --no-index --no-deps --no-build-isolation --editable . >"$folder/pip.log"
  touch "$folder/ready"
}

[ -e "$folder/ready" ] || set_up
windows "$folder/venv/Scripts/python.exe" -m pytest "$@"
