# SPDX-License-Identifier: GPL-2.0
# Spends half a second of CPU time in outer > middle > leaf, and says which JITs are on.

def leaf(x)
  i = 0
  while i < 2000
    x = (x * 31 + i) & 0xfffff
    i += 1
  end
  x
end

def middle(x)
  leaf(x) + 1
end

def outer(x)
  finish = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) + Float(ARGV[0] || 0.5)
  50.times { x = middle(x) } while Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) < finish
end

RubyVM::YJIT.enable if ARGV[1] == "enable"
outer(1)
jits = %i[YJIT ZJIT].select { |jit| RubyVM.const_defined?(jit) && RubyVM.const_get(jit).enabled? }
puts ["ready", *jits].join(" ")
