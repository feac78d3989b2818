#!/bin/sh
# Prints a C file that holds the built modules. Its arguments are their folder, the libraries, and
# the architectures.
set -eu
echo '#include "common.h"'
entries=
for library in $2; do
    for architecture in $(printf '%s\n' $3 0 | sort -rn); do
        file=sm_$architecture/$library.cubin name=ph_${library}_$architecture
        [ "$architecture" != 0 ] || file=compute_75/$library.ptx
        # The driver reads PTX up to a zero byte.
        printf '__asm__(".pushsection .rodata; .balign 16; %s: .incbin \\"%s\\"; .byte 0; .popsection");\n' \
            "$name" "$1/$file"
        echo "extern const char $name[] __attribute__((visibility(\"hidden\")));"
        entries="$entries {\"$library\", $architecture, $name},"
    done
done
echo "const LinkedModule ph_modules[] = {$entries};"
