include "Attributes.td"
include "KernelOps.td"
include "NumberOps.td"
include "FlatOps.td"
