#include "capture/recorder/python_callers.hpp"

#include <dlfcn.h>

#include <string>

namespace tracewind::recorder {
namespace {

// Functions of CPython 3.9 and later, so that the recorder needs neither its headers nor its library.
class Interpreter {
  template <class Function>
  Function* find(const char* name) {
    void* address = dlsym(RTLD_DEFAULT, name);
    if (address == nullptr) is_present = false;
    return reinterpret_cast<Function*>(address);
  }

 public:
  static const Interpreter& get() {
    static const Interpreter interpreter;
    return interpreter;
  }

  std::string text_of(void* object, const char* name) const {
    void* value = attribute(object, name);
    const char* text = value != nullptr ? as_utf8(value) : nullptr;
    if (text == nullptr) clear_error();
    std::string copy = text != nullptr ? text : "unknown";
    release(value);
    return copy;
  }

  bool is_present = true;
  int (*is_running)() = find<int()>("Py_IsInitialized");
  int (*lock)() = find<int()>("PyGILState_Ensure");
  void (*unlock)(int) = find<void(int)>("PyGILState_Release");
  void* (*current_frame)() = find<void*()>("PyEval_GetFrame");
  void* (*code_of)(void*) = find<void*(void*)>("PyFrame_GetCode");
  int (*line_of)(void*) = find<int(void*)>("PyFrame_GetLineNumber");
  void* (*attribute)(void*, const char*) = find<void*(void*, const char*)>("PyObject_GetAttrString");
  const char* (*as_utf8)(void*) = find<const char*(void*)>("PyUnicode_AsUTF8");
  void (*clear_error)() = find<void()>("PyErr_Clear");
  void (*release)(void*) = find<void(void*)>("Py_DecRef");
};

}  // namespace

std::optional<OTF2_RegionRef> PythonCallers::current() {
  const Interpreter& python = Interpreter::get();
  if (!python.is_present || python.is_running() == 0) return std::nullopt;
  const int held = python.lock();
  void* frame = python.current_frame();
  const auto region = frame != nullptr ? std::optional(region_of(frame)) : std::nullopt;
  python.unlock(held);
  return region;
}

OTF2_RegionRef PythonCallers::region_of(void* frame) {
  const Interpreter& python = Interpreter::get();
  void* code = python.code_of(frame);
  const int line = python.line_of(frame);
  const auto [known, is_new] = by_code_and_line_.try_emplace({code, line});
  if (is_new) {  // its reference is kept, so that no other code can take the same address
    known->second = part_.define_region(Entry("caller")
                                            .text("name", python.text_of(code, "co_name"))
                                            .text("file", python.text_of(code, "co_filename"))
                                            .number("line", line > 0 ? line : 0));
  } else {
    python.release(code);
  }
  return known->second;
}

}  // namespace tracewind::recorder
