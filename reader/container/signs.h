/* Whether bytes that cannot be decoded have anything to do with AMD GPUs. */
#pragma once

#include "base/bytes.h"

/* Whether a code object, a bundle or an offload binary starts somewhere in them. */
bool signs_of_device_code(struct bytes bytes);

/* The same, or a symbol that comes with device code, which may be all that damage has left. */
bool signs_of_lost_device_code(struct bytes bytes);
