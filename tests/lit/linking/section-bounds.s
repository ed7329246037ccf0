# lld defines __start_ and __stop_ only for a section whose name is a C identifier.
# RUN: %assemble %s -o %t.o && %link %t.o -o %t.so && %quiet undefined-symbol --link %t.o
# RUN: %assemble --defsym DOTTED=1 %s -o %t.o && not %link %t.o -o %t.so
# RUN: %fires undefined-symbol:warning --link %t.o | grep __start_.data

.section table_2, "aw"
.data
.hidden __stop_table_2
.quad __stop_table_2
.ifdef DOTTED
.hidden __start_.data
.quad __start_.data
.endif
