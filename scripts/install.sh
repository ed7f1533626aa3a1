#!/bin/sh
# Install or update leafturn on macOS or Linux, with a Python of its own and an icon.
#
#     sh scripts/install.sh             from the folder that holds this script
#     sh scripts/install.sh SOURCE      from another folder, a wheel or git+URL
#     sh scripts/install.sh --remove    the library, marks and takes are kept elsewhere, and stay
set -eu

program=${XDG_DATA_HOME:-$HOME/.local/share}/leafturn-program
leafturn=$program/venv/bin/leafturn
source=${1:-$(cd "$(dirname "$0")/.." && pwd)}

fail() {
  echo "$1" >&2
  exit 1
}

if [ "$source" = --remove ]; then
  [ -d "$program" ] || fail "leafturn is not installed in $program."
  "$leafturn" shortcut --remove || echo "Delete the icon by hand."
  rm -rf "$program"
  echo "leafturn is removed. Your scores, marks and takes are untouched."
  exit
fi

# uv would look any other word up on PyPI, where the name is not ours.
case $source in
  git+*) ;;
  *)
    [ -e "$source" ] || fail "$source: no such folder or wheel."
    source=$(cd "$(dirname "$source")" && pwd)/$(basename "$source")
    ;;
esac

python=3.12  # python-rtmidi has no wheels for later ones
if [ "$(uname)" = Darwin ]; then
  [ "$(sysctl -in hw.optional.arm64)" = 1 ] || fail "leafturn needs a Mac with Apple silicon: PyTorch is not made for Intel ones."
  python=cpython-$python-macos-aarch64-none  # in a terminal under Rosetta too
fi

export UV_UNMANAGED_INSTALL="$program/uv" UV_PYTHON_INSTALL_DIR="$program/python" UV_CACHE_DIR="$program/downloads"
uv=$UV_UNMANAGED_INSTALL/uv
echo "Installing leafturn in $program. This takes a few minutes."
if [ ! -x "$uv" ]; then
  address=https://astral.sh/uv/install.sh
  if command -v curl >/dev/null; then curl -LsSf $address; else wget -O- -nv $address; fi | sh -s -- --quiet
  [ -x "$uv" ] || fail "uv, which brings Python, could not be fetched. Check the connection, and try again."
fi

[ -x "$program/venv/bin/python" ] || "$uv" venv --clear --managed-python --python "$python" "$program/venv" ||
  fail "Python could not be fetched; the reason is above."
"$uv" pip install --python "$program/venv" --torch-backend cpu --compile-bytecode --reinstall-package leafturn \
  "$source" 'torch<2.14' ||
  fail "The installation failed; the reason is above."
rm -rf "$UV_CACHE_DIR"
"$leafturn" prepare
"$leafturn" shortcut
echo "Done. Open leafturn by its icon. This window and the downloaded folder are no longer needed."
