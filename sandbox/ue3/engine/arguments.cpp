#include "ue3/engine/arguments.hpp"

#include <algorithm>
#include <unordered_map>

namespace sandbox::ue3 {
namespace {

struct {
    const UFunction* function;
    ReflectedBody body;
} exec_entries[exec_entry_count];
int used_exec_entries;

const UFunction* slot_owners[native_index_limit];

// Natives are never collected.
std::unordered_map<const UFunction*, Native>& native_code() {
    static auto& code = *new std::unordered_map<const UFunction*, Native>;
    return code;
}

} // namespace

ParameterBlock::ParameterBlock(const UFunction* function)
    : function_(function), storage_(to_size(function->PropertySize) + 16) {
    data = reinterpret_cast<Bytes>(align_up<std::size_t>(reinterpret_cast<std::size_t>(storage_.data()), 16));
    for (const UProperty* parameter : parameters_of(function)) {
        parameters.push_back({parameter, parameter->in(data)});
    }
    if (const UProperty* property = return_property(function)) {
        result = {property, property->in(data)};
    }
}

Arguments::Arguments(const UFunction* function, FFrame& stack)
    : temporaries_(function), values_(temporaries_.parameters) {
    for (auto& [property, address] : values_) {
        if (property->has(CPF_SkipParm)) {
            read_skip(stack);
        }
        GPropAddr = nullptr;
        if (!stack.step_optional(address)) {
            omitted_.push_back(property);
        }
        if (property->kind() == Kind::Bool) {
            write_bool(property, address, *at<UBOOL>(address, 0) != 0);
        }
        if (property->has(CPF_OutParm) && GPropAddr != nullptr) {
            address = GPropAddr;
        }
    }
    stack.finish_parameters();
}

const void* Arguments::find(std::string_view name, Kind kind, std::size_t size) const {
    const FName wanted = make_name(name, false);
    for (const auto& [property, address] : values_) {
        if (property->Name == wanted && property->kind() == kind && to_size(property->size()) == size) {
            return std::ranges::count(omitted_, property) == 0 ? address : nullptr;
        }
    }
    return nullptr;
}

int read_skip(FFrame& stack) {
    if (stack.read<std::uint8_t>() != EX_Skip) {
        fatal("a short-circuit operator was called without the length of its right side");
    }
    return stack.read<std::uint16_t>();
}

void clear_result(const UFunction* function, void* result) {
    if (const UProperty* property = return_property(function)) {
        clear_whole(property, result);
        std::memset(result, 0, to_size(property->size())); // A bool's whole word.
    }
}

void run_bodiless(const UFunction* function, UObject* /*context*/, FFrame& stack, void* result) {
    const Arguments arguments(function, stack);
    if (function->has(FUNC_Iterator)) {
        iterate(stack, [] { return false; });
    }
    clear_result(function, result);
}

extern "C" [[gnu::used]] void sandbox_run_entry(UObject* context, FFrame& stack, void* result, int entry) {
    exec_entries[entry].body(exec_entries[entry].function, context, stack, result);
}

Native make_exec(const UFunction* function, ReflectedBody body) {
    if (used_exec_entries == exec_entry_count) {
        fatal("too many natives without a body");
    }
    exec_entries[used_exec_entries] = {function, body};
    return reinterpret_cast<Native>(const_cast<void*>(exec_entry(used_exec_entries++)));
}

void register_native(UFunction* function, Native exec) {
    native_code()[function] = exec;
    // Games have natives with a lower index, which bytecode calls like those without one.
    const int index = function->iNative;
    if (index >= first_native_index && index < native_index_limit && slot_owners[index] == nullptr) {
        slot_owners[index] = function;
    }
    if (has_native_slot(function)) {
        GNatives[index] = exec;
    }
    if (function->Func != nullptr) {
        function->Func = exec;
    }
}

Native registered_native(const UFunction* function) {
    const auto found = native_code().find(function);
    return found != native_code().end() ? found->second : nullptr;
}

bool has_native_slot(const UFunction* function) {
    return function->iNative < native_index_limit && slot_owners[function->iNative] == function;
}

void bind(UFunction* function) {
    const Native exec = registered_native(function);
    function->Func = exec != nullptr ? exec : ProcessInternal;
}

} // namespace sandbox::ue3
