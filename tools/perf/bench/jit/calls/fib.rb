# SPDX-License-Identifier: GPL-2.0
def fib(n)
  n < 2 ? n : fib(n - 1) + fib(n - 2)
end

puts fib(Integer(ARGV[0]))
