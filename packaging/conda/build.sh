#!/usr/bin/env bash
set -euo pipefail
licences=$PREFIX/share/doc/propense/licences

# conda-forge has no Chart.js.
chart=$(npm pack --silent chart.js@3.9.1)
sha256sum --check <<<"111e0751796f087a51e94dfed910ccfb1278fd30e584a6e48514dba9ae7e72c6  $chart"
tar -xzf "$chart" --strip-components 2 package/dist/chart.min.js
install -D -m 644 hosts/library/report/assets/chart-licence.txt "$licences/chart.js/LICENSE"

# Nor has it Mustache. The copy keeps the system's other headers out of sight.
install -D -m 644 /usr/include/kainjow/mustache.hpp mustache/kainjow/mustache.hpp
mkdir -p "$licences/mustache"
sed '/^#/Q' mustache/kainjow/mustache.hpp >"$licences/mustache/LICENSE"

# The Python files alone. The program takes the place of the wheel's launcher.
"$PYTHON" -m pip install . --no-deps --no-build-isolation --config-settings wheel.cmake=false
rm "$PREFIX/bin/propense"

# The processor is the one that other builds assume, and no message names a folder of this build.
export CXXFLAGS="$CXXFLAGS -march=x86-64 -mtune=generic -ffile-prefix-map=$PREFIX=."
# The screen neither encrypts nor compresses, so it need not carry the libraries for that.
export CXXFLAGS="$CXXFLAGS $(echo -UCPPHTTPLIB_{OPENSSL,ZSTD,BROTLI}_SUPPORT)"
# Otherwise ccache would go by the dates of the compiler and the headers, which are new each time.
export CCACHE_COMPILERCHECK=content CCACHE_COMPILERTYPE=gcc
cmake -B build -G Ninja $CMAKE_ARGS -DPROPENSE_MPI=OFF -DPROPENSE_ARROW="$PREFIX" \
  -DPROPENSE_CHART_JS="$PWD/chart.min.js" -DPROPENSE_MUSTACHE_INCLUDE="$PWD/mustache"
cmake --build build --parallel "$CPU_COUNT" -- -k 0
cmake --install build --strip

ninja -C build -t deps | "$PYTHON" packaging/licences.py "$PREFIX" "$licences"
# Armadillo's package lacks its notice, which opens the header too.
sed '/^#/Q' "$PREFIX/include/armadillo" >"$licences/armadillo/NOTICE"
