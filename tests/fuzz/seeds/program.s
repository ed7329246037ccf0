# A call graph with one of everything: frames, a cycle, a tail call and an indirect call.
.include "macros.s"
function leaf, vgprs=40, frame=16
function even, frame=32, calls="odd, leaf"
function odd, calls=even, tail=leaf
function handler, vgprs=70, sgprs=50, binding=weak
take_address handler, "vv"
kernel walk, vgprs=72, sgprs=50, dynamic=1, calls=even, indirect="vv"
kernel tight, vgprs=8, calls=leaf
