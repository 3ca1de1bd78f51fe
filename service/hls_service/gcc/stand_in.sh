#!/bin/sh
# Stands in for cc1, cc1plus, as and collect2, which any GCC looks for in COMPILER_PATH. It records each call. Once
# a file's assembly has been left in its folder, it hands that over instead of compiling. build.py is the other end.
name=${0##*/} store=${0%/*/*} last= output= depends= call=$PWD files=$PWD

for word; do
    [ "$last" = -o ] && output=$word || call="$call $word"
    case $last in
    -MD | -MMD | -MF) depends=$word ;;
    -o | -D) ;;
    *) case $word in -[!E]*) ;; *) files="$files $word" ;; esac ;;
    esac
    last=$word
done

case $output in */*) folder=${output%/*}/ ;; *) folder=. ;; esac
case $(cd "$folder" 2>/dev/null && pwd -P)/ in
"$store"/*) ;;
"$HLS_GYM_ORIGINAL"/*)
    echo "hls-gym: the build left its copy, and was about to write $output in $HLS_GYM_ORIGINAL" >&2
    exit 1
    ;;
esac

find_real() { real=$(unset COMPILER_PATH GCC_EXEC_PREFIX && "$COLLECT_GCC" -print-prog-name="$name"); }
record() { printf '%s\0' "$PPID" "$PWD" "$(command -v "$COLLECT_GCC")" "$real" "$@"; }
serve() {
    key=$(printf %s "$1" | md5sum)
    key=${key%% *}
    [ -f "$store/assembly/$key" ] || return
    : >"$store/served/$key"
    [ -z "$depends" ] || : >>"$depends"
    [ "$output" = - ] && exec cat "$store/assembly/$key"
    exec cat "$store/assembly/$key" >"$output"
}

case $name in
cc1*)
    # A call is known by all its words or, as a -D may hold the time, by its files.
    serve "$call"
    keys=$key
    serve "$files"
    find_real
    # So that __FILE__ is what it is in the user's own folder.
    set -- "-ffile-prefix-map=$HLS_GYM_COPY=$HLS_GYM_ORIGINAL" "$@"
    if [ -d "$store/calls" ]; then
        record "$@" >"$store/calls/$keys-$key.compile"
        env -0 >"$store/calls/$keys-$key.environment"
    fi
    ;;
*)
    find_real
    [ ! -d "$store/calls" ] || record "$@" >"$store/calls/$PPID.$name"
    [ "$name" != collect2 ] || [ -z "$HLS_GYM_LIBRARY" ] ||
        set -- "$@" --start-group "$HLS_GYM_LIBRARY" -lgcc -lc --end-group
    ;;
esac
exec "$real" "$@"
