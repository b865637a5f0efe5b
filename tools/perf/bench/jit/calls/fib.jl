# SPDX-License-Identifier: GPL-2.0
fib(n::Int)::Int = n < 2 ? n : fib(n - 1) + fib(n - 2)

println(fib(parse(Int, ARGS[1])))
