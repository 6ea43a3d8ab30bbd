//! What to write for the names of C and CUDA.

/// For a word that C or CUDA has before a type.
pub fn for_modifier(word: &str) -> Option<&'static str> {
    Some(match word {
        "__global__" => "a kernel starts with `compute void`",
        "__shared__" | "groupshared" => "declare shared memory in the kernel, as in `threadgroup float[256] tile;`",
        "__constant__" => "write a table as `const float[2] T = {1, 2};`, or take a `constant float[]`",
        "__device__" | "__host__" | "__forceinline__" | "inline" | "static" => "leave it out",
        "unsigned" => "the unsigned types are `uchar`, `ushort`, `uint` and `ulong`",
        _ => return None,
    })
}

/// For a variable, function or type that the program does not define.
pub fn for_name(name: &str) -> Option<String> {
    let instead = match name {
        "threadIdx" => "`lix()`, `liy()` and `liz()`; `gix()` is the global id",
        "blockIdx" => "`bix()`, `biy()` and `biz()`; `gix()` is the global id",
        "blockDim" => "`lsx()`, `lsy()` and `lsz()`",
        "gridDim" => "`bsx()`, `bsy()` and `bsz()`",
        "warpSize" => "`WaveGetLaneCount()`",
        "__syncthreads" | "__syncwarp" => "`barrier()`",
        "__shfl_sync" | "__shfl_xor_sync" | "__shfl_up_sync" | "__shfl_down_sync" => {
            "`WaveReadLaneAt(x, lane)`, or `WaveActiveSum(x)` for a sum"
        }
        "__ballot_sync" => "`WaveActiveBallot`",
        "__any_sync" => "`WaveActiveAnyTrue`",
        "__all_sync" => "`WaveActiveAllTrue`",
        "__popc" => "`count_bits`",
        "atomicAdd" | "atomicMin" | "atomicMax" | "atomicAnd" | "atomicOr" | "atomicXor" => {
            return Some(format!("use `Interlocked{}(&x, value)`", &name["atomic".len()..]));
        }
        "atomicExch" => "`InterlockedExchange`",
        "atomicCAS" => "`InterlockedCompareExchange`",
        "fabs" | "fabsf" => "`abs`",
        "fmin" | "fminf" => "`min`",
        "fmax" | "fmaxf" => "`max`",
        "NULL" | "nullptr" => "`null`",
        "unsigned" | "uint32_t" | "size_t" => "`uint`",
        "int32_t" => "`int`",
        "uint8_t" => "`uchar`",
        "int64_t" => "`long`",
        "uint64_t" => "`ulong`",
        "__half" => "`half`",
        "__nv_bfloat16" => "`bfloat`",
        _ => {
            let plain = name.strip_prefix("make_").or(name.trim_start_matches("__").strip_suffix('f'))?;
            return crate::check::is_builtin(plain).then(|| format!("use `{plain}`"));
        }
    };
    Some(format!("use {instead}"))
}
