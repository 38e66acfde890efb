# shellcheck shell=bash
# Set-up shared by the scripts. Each step returns at once when nothing is missing. None reads standard input or
# writes to standard output, which belong to the program.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=${SORTAL_VENV:-$root/.venv}
mpich=$root/.cache/mpich
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

fail() {
  echo "$*" >&2
  exit 1
}

# install_packages JOB...: installs what scripts/packages.txt lists for these jobs.
install_packages() {
  local job wanted=() missing as_root=()
  for job in "$@"; do
    mapfile -t -O "${#wanted[@]}" wanted < <(sed -n "s/^$job //p" "$root/scripts/packages.txt" | tr ' ' '\n')
  done
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu. Going on as if these were installed: ${wanted[*]}" >&2
    return
  fi
  mapfile -t missing < <(comm -23 <(printf '%s\n' "${wanted[@]}" | sort -u) \
    <(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' | sort -u))
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "Packages are missing. As root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  # One unreachable source fails the update, although the others may have all that we need.
  "${as_root[@]}" apt-get -qq update </dev/null >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 install \
    --no-install-recommends "${missing[@]}" </dev/null >&2
}

# install_python FILE...: installs these requirements in the virtual environment, and puts that first on PATH.
install_python() {
  local file stamp
  if [[ ! -x $venv/bin/pip ]]; then
    install_packages python
    python3 -m venv "$venv" >&2
  fi
  for file in "$@"; do
    stamp=$venv/installed-${file//\//-}
    cmp -s "$root/$file" "$stamp" && continue
    echo "Installing the Python packages of $file" >&2
    "$venv/bin/pip" install --quiet --no-compile --disable-pip-version-check -r "$root/$file" </dev/null >&2
    cp "$root/$file" "$stamp"
  done
  export PATH=$venv/bin:$PATH
  # pip compiled nothing, so each module is compiled on its first import. Unless that is kept, every process repeats it.
  unset PYTHONDONTWRITEBYTECODE
}

# install_conda PREFIX PROOF PACKAGE...: makes an environment of conda-forge's packages, unless it already has the file
# PROOF. Does nothing if there is no conda client.
install_conda() {
  local client
  [[ ! -e $1/$2 ]] || return 0
  client=$(command -v micromamba mamba conda | head -n 1) || true
  [[ -n $client ]] || return 0
  echo "Installing ${*:3} from conda-forge" >&2
  "$client" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:3}" </dev/null >&2
}

# The tests run under this MPI as well as the system's. Debian's MPICH is too old to show how version 5 ends a job.
install_mpich() {
  install_conda "$mpich" bin/mpiexec.hydra 'mpich>=5'
}

# configure PRESET [CMAKE OPTION...]
configure() {
  (cd "$root" && cmake --log-level=WARNING --preset "$@" ${SORTAL_WERROR:+"-DSORTAL_WERROR=$SORTAL_WERROR"} \
    </dev/null >/dev/null)
}

# Adds the Python package, for the virtual environment. Its module links the same objects as the program.
# Where the system has no Arrow, the Parquet module is built against the libraries in that environment's pyarrow.
configure_with_python() {
  local pyarrow
  pyarrow=$("$venv/bin/python" -c 'from importlib.util import find_spec; print(*find_spec("pyarrow").submodule_search_locations)')
  configure "$@" -DSORTAL_PYTHON=ON -DPython_EXECUTABLE="$venv/bin/python" -DSORTAL_PYARROW_DIR="$pyarrow"
}

# Compilers and linters run about a tenth faster with their heaps in huge pages.
with_huge_pages() {
  GLIBC_TUNABLES=glibc.malloc.hugetlb=1 "$@"
}

# build FOLDER TARGET...: prints nothing when there is nothing to do.
build() {
  local folder=$root/$1
  shift
  # Two scripts started together must not compile into the same files.
  with_huge_pages flock "$folder" cmake --build "$folder" --parallel "$jobs" --target "$@" </dev/null |
    sed -u '/Re-checking globbed directories/d; /no work to do/d' >&2
}

build_program() {
  install_packages build
  [[ -f $root/build/build.ninja ]] || configure release -DSORTAL_TESTS=OFF
  build build sortal
}
