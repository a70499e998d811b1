# Sourced by the other scripts. Makes .venv from the lock file and sees to Stockfish, saying what it installs.
# Everything that it prints goes to standard error, so that --json output stays clean.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv

say() { printf 'elometer setup: %s\n' "$*" >&2; }

case "$(uname -s)" in
  MINGW* | MSYS* | CYGWIN*)
    say "on Windows, set up by hand in $root:"
    say "  py -m venv .venv && .venv\\Scripts\\pip install . && winget install Stockfish.Stockfish"
    say "then run .venv\\Scripts\\elometer"
    exit 1
    ;;
esac

# Installs Debian packages, or fails if this user may not.
apt_install() {
  local as_root=()
  command -v apt-get >/dev/null || return 1
  if [ "$(id -u)" != 0 ]; then
    command -v sudo >/dev/null || return 1
    sudo -n true 2>/dev/null || { [ -t 0 ] && [ -t 2 ]; } || return 1
    as_root=(sudo)
  fi
  say "installing Debian's $* with apt-get"
  ${as_root[@]+"${as_root[@]}"} sh -c 'apt-get update -qq; DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@"' \
    sh "$@" </dev/null >/dev/null
}

# The lock file has packages for Python 3.11 to 3.15.
find_python() {
  local name
  for name in "${PYTHON:-python3}" python3 python3.{15..11} python; do
    if "$name" -c 'import sys, ensurepip; sys.exit(not (3, 11) <= sys.version_info < (3, 16))' 2>/dev/null; then
      echo "$name"
      return
    fi
  done
  return 1
}

make_venv() {
  local python
  if ! python=$(find_python) && ! { apt_install python3 python3-venv && python=$(find_python); }; then
    say "Python 3.11 to 3.15 is needed, with its venv module. Install it (Debian: sudo apt install python3-venv;"
    say "macOS: brew install python), or name it in PYTHON, and run this again."
    exit 1
  fi
  say "making a Python environment in $venv"
  "$python" -m venv --clear "$venv" >&2
}

# ensure_packages run, or an extra of pyproject.toml, installs it at the versions of the lock file.
ensure_packages() {
  local stamp=$venv/installed-$1 wanted
  wanted=$root$(cat "$root/pyproject.toml" "$root/requirements.lock" | cksum)
  "$venv/bin/python" -c '' 2>/dev/null || make_venv
  [ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ] || return 0
  local what=(--editable "$root")
  [ "$1" = run ] || what=(--editable "$root[$1]")
  say "installing elometer and its Python packages ($1) into $venv; this happens once"
  if ! "$venv/bin/python" -m pip install --quiet --disable-pip-version-check \
    --constraint "$root/requirements.lock" "${what[@]}" </dev/null >&2; then
    say "pip failed; see its message above. The packages come from the network."
    exit 1
  fi
  echo "$wanted" >"$stamp"
}

# Fails if there is no Stockfish and none can be installed.
ensure_stockfish() {
  [ -z "${ELOMETER_ENGINE:-}" ] || return 0
  has_stockfish || "$venv/bin/python" -P -m elometer doctor --install </dev/null >/dev/null || has_stockfish
}

has_stockfish() { "$venv/bin/python" -P -c 'from elometer.engine.discovery import find_engine; exit(not find_engine())'; }
