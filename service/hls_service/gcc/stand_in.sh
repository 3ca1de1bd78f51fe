#!/bin/sh
# Stands in for cc1, cc1plus, as and collect2, which any GCC looks for in COMPILER_PATH. It records each call. Once
# a file's assembly has been left in its folder, it hands that over instead of compiling. build.py is the other end.
name=${0##*/} store=${0%/*/*} last= output= depends= identity=$PWD

for word; do
    case $last in
    -o) output=$word ;;
    -MD | -MMD | -MF) depends=$word ;;
    -D) ;;
    *) case $word in -E) identity="$identity -E" ;; -*) ;; *) identity="$identity $word" ;; esac ;;
    esac
    last=$word
done

case $output in /*) place=$output ;; *) place=$PWD/ ;; esac
case $place in
"$store"/*) ;;
"$HLS_GYM_ORIGINAL"/*)
    echo "hls-gym: the build left its copy, and was about to write to $place" >&2
    exit 1
    ;;
esac

find_real() { real=$(unset COMPILER_PATH GCC_EXEC_PREFIX && "$COLLECT_GCC" -print-prog-name="$name"); }
record() { printf '%s\0' "$PPID" "$PWD" "$(command -v "$COLLECT_GCC")" "$real" "$@"; }

case $name in
cc1*)
    key=$(echo "$identity" | md5sum)
    key=${key%% *}
    if [ -f "$store/assembly/$key" ]; then
        : >"$store/served/$key"
        [ -z "$depends" ] || : >>"$depends"
        [ "$output" = - ] && exec cat "$store/assembly/$key"
        exec cat "$store/assembly/$key" >"$output"
    fi
    find_real
    # So that __FILE__ is what it is in the user's own folder.
    set -- "-ffile-prefix-map=$HLS_GYM_COPY=$HLS_GYM_ORIGINAL" "$@"
    if [ -d "$store/calls" ]; then
        record "$@" >"$store/calls/$key.compile"
        env -0 >"$store/calls/$key.environment"
    fi
    ;;
*)
    find_real
    [ ! -d "$store/calls" ] || record "$@" >"$store/calls/$PPID.$name"
    [ "$name" != collect2 ] || [ -z "$HLS_GYM_LIBRARY" ] || set -- "$@" --start-group "$HLS_GYM_LIBRARY" -lgcc -lc --end-group
    ;;
esac
exec "$real" "$@"
