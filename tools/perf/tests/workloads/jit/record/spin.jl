# SPDX-License-Identifier: GPL-2.0
# Spends half a second of CPU time in outer > middle > leaf.

@noinline function leaf(x::Int)::Int
    for i in 1:20000
        x = (x * 31 + i) % 999983
    end
    return x
end

@noinline middle(x::Int)::Int = leaf(x) + 1

@noinline function outer(x::Int)::Int
    stop = ccall(:clock, Clong, ()) + 500_000
    while ccall(:clock, Clong, ()) < stop
        x = middle(x)
    end
    return x
end

println("ready ", outer(1))
