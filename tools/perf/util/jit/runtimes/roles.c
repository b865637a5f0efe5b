// SPDX-License-Identifier: GPL-2.0
#include "roles.h"

#include "runtimes.h"

/* The kernel keeps 15 bytes of a thread's name, so no pattern needs more. */

const struct jit_roles jit_roles_java = {
	.files = JIT_TEXTS("libjli.so", "libjimage.so", "libverify.so", "libperf-jvmti.so"),
	.collector = JIT_TEXTS("VM_G1*", "VM_*GC*", "VM_*Collect*", "G1*Task::work", "G1Concurrent*",
			       "G1Young*", "G1Full*", "G1RemSet*", "ConcurrentGCThread::*",
			       "PSScavenge::*", "PSParallelCompact::*", "ZDriver*", "ZTask::*"),
	.compiler = JIT_TEXTS("CompileBroker::*", "CompilerThread::*", "C2Compiler::*",
			      "Compiler::compile_method", "Deoptimization::*"),
	.collector_threads = JIT_TEXTS("GC Thread#*", "G1 *", "ParGC Thread*", "ZWorker*",
				       "ZDriver*", "Shenandoah *"),
	.compiler_threads = JIT_TEXTS("C[12] CompilerThre*", "JVMCI*Compiler*"),
	.plumbing = JIT_TEXTS("java.lang.Thread.run(*", "java.lang.Thread.runWith(*",
			      "java.lang.invoke.*", "jdk.internal.reflect.*Accessor*", "*$$Lambda*",
			      "sun.launcher.*"),
	.syntax = JIT_TEXTS("*.*", "*::*"),
};

const struct jit_roles jit_roles_v8 = {
	.files = JIT_TEXTS("libuv.so*", "libv8*.so*"),
	.functions = JIT_TEXTS("v8::*", "node::*", "Builtins_*", "cppgc::*"),
	.collector = JIT_TEXTS("v8::internal::Heap::*Garbage*", "v8::internal::Scaveng*",
			       "v8::internal::M*Collector*", "v8::internal::*Marking::*",
			       "v8::internal::*MarkingJob*", "v8::internal::*MarkingVisitor*",
			       "v8::internal::*Sweeper::*", "v8::internal::*Evacuat*",
			       "v8::internal::PointersUpdatingJob*", "cppgc::internal::Marker*"),
	.compiler = JIT_TEXTS("v8::internal::compiler::*", "v8::internal::maglev::*",
			      "v8::internal::baseline::*", "v8::internal::Compiler::*",
			      "v8::internal::*Compil*Job*", "v8::internal::*Compil*Task*",
			      "v8::internal::*CompileDispatcher*", "v8::internal::Runtime_Compile*",
			      "v8::ScriptCompiler::*", "v8::internal::Parser*",
			      "v8::internal::PreParser*", "v8::internal::Scanner::*",
			      "v8::internal::interpreter::BytecodeGenerator::*",
			      "v8::internal::Deoptimizer::*", "v8::internal::RegExp*::Compile*",
			      "v8::internal::wasm::*Compil*"),
	.plumbing = JIT_TEXTS("* node:internal/*", "* node:module:*", "* ext:*"),
};

const struct jit_roles jit_roles_jsc = {
	.functions = JIT_TEXTS("JSC::*", "WTF::*"),
	.collector = JIT_TEXTS("JSC::Heap::collect*", "JSC::Heap::run*Phase", "JSC::SlotVisitor::*",
			       "JSC::MarkedBlock::Handle::*weep*"),
	.compiler = JIT_TEXTS("JSC::JITWorklist*", "JSC::DFG::Plan::*", "JSC::JIT::compile*",
			      "JSC::Parser<*", "JSC::BytecodeGenerator::*"),
	.collector_threads = JIT_TEXTS("HeapHelper*", "Heap Helper*"),
	.compiler_threads = JIT_TEXTS("JITWorker*", "JIT Worklist*"),
};

const struct jit_roles jit_roles_python = {
	.collector = JIT_TEXTS("gc_collect*", "_PyGC_Collect*", "_Py_RunGC"),
	.compiler = JIT_TEXTS("_PyAST_Compile", "_PyParser_ASTFrom*", "_PyPegen_*"),
	.plumbing = JIT_TEXTS("py::*:<frozen importlib.*", "py::*:<frozen runpy>",
			      "py::Thread._bootstrap*"),
};

const struct jit_roles jit_roles_dotnet = {
	.files = JIT_TEXTS("libhostfxr.so", "libhostpolicy.so", "libclrjit.so", "libclrgc*.so"),
	/* It comes stripped, and code without a symbol goes by the name of its file. */
	.collector = JIT_TEXTS("WKS::*", "SVR::*", "\\[libclrgc*"),
	.compiler = JIT_TEXTS("\\[libclrjit.so]", "CILJit::*", "Compiler::*"),
	.collector_threads = JIT_TEXTS(".NET BGC", ".NET Server GC"),
	.compiler_threads = JIT_TEXTS(".NET Tiered*"),
	.plumbing = JIT_TEXTS("* System.Threading.Thread::StartCallback(*", "*::IL_STUB_*",
			      "* System.Threading.PortableThreadPool+WorkerThread::*",
			      "* System.Threading.ExecutionContext::Run*",
			      "* System.Runtime.CompilerServices.AsyncTaskMethodBuilder*"),
};

const struct jit_roles jit_roles_julia = {
	.files = JIT_TEXTS("libjulia-*.so*", "libLLVM*jl*"),
	.functions = JIT_TEXTS("jfptr_*"),
	.collector = JIT_TEXTS("*jl_gc_collect", "gc_mark_*", "gc_sweep_*", "jl_*gc_*threadfun"),
	.compiler = JIT_TEXTS("jl_compile_*", "jl_type_infer", "jl_generate_fptr*", "llvm::*"),
	.plumbing = JIT_TEXTS("jfptr_*"),
};

const struct jit_roles jit_roles_erlang = {
	.collector = JIT_TEXTS("*garbage_collect*", "erts_gc_after_bif_call*"),
	.compiler = JIT_TEXTS("erts_prepare_loading", "beamasm_*"),
	.plumbing = JIT_TEXTS("$global::*", "global::*"),
};

const struct jit_roles jit_roles_php = {
	.files = JIT_TEXTS("opcache.so"),
	.collector = JIT_TEXTS("zend_gc_collect_cycles"),
	.compiler = JIT_TEXTS("*compile_file", "zend_compile*", "zend_jit_op_array",
			      "zend_jit_trace_hot_*", "zend_jit_script"),
};

const struct jit_roles jit_roles_ruby = {
	.collector = JIT_TEXTS("gc_start", "gc_continue", "gc_mark*", "gc_sweep*", "garbage_collect*"),
	.compiler = JIT_TEXTS("yjit::*", "zjit::*", "rb_[yz]jit_compile*", "rb_iseq_new*",
			      "pm_parse*", "pm_iseq_new*", "yycompile*"),
	.methods = JIT_TEXTS("\\[JIT] *@*"),
};

const struct jit_roles jit_roles_luajit = {
	.files = JIT_TEXTS("libluajit-*"),
	.collector = JIT_TEXTS("lj_gc_step*", "lj_gc_fullgc"),
	.compiler = JIT_TEXTS("lj_trace_ins", "lj_trace_hot", "lj_parse"),
};
