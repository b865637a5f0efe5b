# SPDX-License-Identifier: GPL-2.0
# Spends its time in outer > middle > leaf.

@noinline function leaf(x::Int)::Int
    for i in 1:20000
        x = (x * 31 + i) % 999983
    end
    return x
end

@noinline middle(x::Int)::Int = leaf(x) + 1

@noinline function outer(x::Int)::Int
    for _ in 1:8000
        x = middle(x)
    end
    return x
end

println("ready ", outer(1))
