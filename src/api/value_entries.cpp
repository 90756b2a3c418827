// Strings, arrays, and the frame of a hand-written exec function.

#include "api/table.hpp"
#include "engine/arrays.hpp"
#include "engine/frame.hpp"
#include "os/thread.hpp"
#include "plan/lifetime.hpp"
#include "plan/texts.hpp"

#include <array>

namespace uthunk::api {
namespace {

using plan::Kind;

struct ExecFrame : uthunk_frame {
    const plan::Function& function;
    std::size_t stepped;
    const std::uint8_t* after_step; // the code
};

// One for each thread, and never freed: MinGW cannot safely destroy a thread's objects.
std::string& text_buffer() {
    thread_local std::string* buffer = nullptr;
    if (os::thread_token() == engine::current().game_thread) {
        static auto& of_game_thread = *new std::string;
        return of_game_thread;
    }
    buffer = buffer != nullptr ? buffer : new std::string;
    return *buffer;
}

// A client takes every string for an FString, and has one that it copies read and written here. So the
// address of a byte string carries this mark, for which its alignment leaves room.
constexpr std::uintptr_t byte_string_mark = 1;

struct TextPlace {
    Kind kind;
    void* value;
};

TextPlace text_place(int kind, const void* value) {
    const auto address = reinterpret_cast<std::uintptr_t>(value);
    if (kind == UTHUNK_STRING && (address & byte_string_mark) != 0) {
        return {Kind::byte_string, reinterpret_cast<void*>(address - byte_string_mark)};
    }
    return {kind == UTHUNK_NAME   ? Kind::name
            : kind == UTHUNK_TEXT ? Kind::text
                                  : Kind::string,
            const_cast<void*>(value)};
}

void read_text(int kind, const void* value, const char** text, std::size_t* size) {
    std::string& buffer = text_buffer();
    const TextPlace place = text_place(kind, value);
    plan::read_text(place.kind, place.value, buffer);
    *text = buffer.data();
    *size = buffer.size();
}

void write_text(int kind, void* value, const char* characters, std::size_t size) {
    if (kind == UTHUNK_NAME) {
        require_game_thread();
    }
    const TextPlace place = text_place(kind, value);
    plan::write_text(place.kind, place.value, {characters, size});
}

void write_array(void* array, const void* elements, std::size_t count, std::size_t size,
                 std::size_t alignment) {
    engine::TArray fresh;
    if (count != 0) {
        std::memcpy(engine::append_zeroed(&fresh, count, size, static_cast<std::uint32_t>(alignment)),
                    elements, count * size);
    }
    engine::free_array(array);
    engine::store(array, 0, fresh);
}

// Returns the caller's variable, or else `storage`.
std::byte* step_next(ExecFrame& exec, std::byte* storage, bool by_reference) {
    const plan::Param& param = exec.function.params[exec.stepped++];
    const engine::Frame frame(exec.engine_frame);
    if (exec.after_step != nullptr) {
        frame.set_code(exec.after_step);
        std::byte* variable = builder::step_argument(param, frame, storage);
        exec.after_step = frame.code();
        return variable;
    }
    engine::store(frame.address(), engine::layout().frame.property_chain,
                  engine::Property(param.type.property).next().address());
    std::byte* variable = param.by_reference() ? frame.out_address(param.type.property) : nullptr;
    variable = variable != nullptr ? variable : frame.locals() + param.offset;
    if (!by_reference) {
        plan::copy(param.type, storage, variable);
    }
    return variable;
}

void step(uthunk_frame* frame, void* storage, std::size_t size, void** variable) {
    auto& exec = *static_cast<ExecFrame*>(frame);
    if (exec.stepped == exec.function.params.size()) {
        fail("it steps more than its {} parameters", exec.stepped);
    }
    const plan::Param& param = exec.function.params[exec.stepped];
    // A bool may be taken as a byte or as a word.
    if (param.type.kind != Kind::boolean) {
        if (size != param.type.size) {
            fail("it steps '{}' ({}, {} bytes) into {} bytes", param.name, param.type.name, param.type.size,
                 size);
        }
        std::byte* found = step_next(exec, static_cast<std::byte*>(storage), variable != nullptr);
        variable != nullptr ? void(*variable = found) : void();
        return;
    }
    std::array<std::byte, 4> word{};
    std::byte* found = step_next(exec, word.data(), variable != nullptr);
    std::memcpy(storage, word.data(), std::min(size, word.size()));
    if (variable != nullptr) {
        *variable = found != word.data() ? found : storage;
    }
}

void skip_next(ExecFrame& exec) {
    const plan::Type& type = exec.function.params[exec.stepped].type;
    std::byte* value = UTHUNK_STACK_BLOCK(type.size, exec.function.alignment);
    plan::initialize(type, value);
    step_next(exec, value, true);
    plan::destroy(type, value);
}

bool fits(const plan::Type& type, uthunk_value value) {
    if (value.is_array != 0) {
        return type.kind == Kind::array && fits(*type.element, {value.kind, 0, 0, value.size});
    }
    const bool same_size = type.size == value.size;
    switch (value.kind) {
    case UTHUNK_SIGNED:
        return type.kind == Kind::signed_integer && same_size;
    case UTHUNK_UNSIGNED:
        return type.kind == Kind::unsigned_integer && same_size;
    case UTHUNK_FLOATING:
        return plan::is_floating(type.kind) && same_size;
    case UTHUNK_BOOL:
        return type.kind == Kind::boolean && type.byte_offset == 0 && (type.mask == 0xFF || type.whole_word);
    case UTHUNK_POINTER:
        return type.kind == Kind::object;
    case UTHUNK_STRING:
        return type.kind == Kind::string || (type.kind == Kind::byte_string && value.size == 0);
    case UTHUNK_NAME:
        return type.kind == Kind::name;
    case UTHUNK_TEXT:
        return type.kind == Kind::text;
    case UTHUNK_PLAIN_STRUCT:
    case UTHUNK_OWNING_STRUCT:
        return type.kind == Kind::structure && same_size && type.plain == (value.kind == UTHUNK_PLAIN_STRUCT);
    default:
        return false;
    }
}

} // namespace

void check_value(const plan::Field& field, uthunk_value value) {
    constexpr std::array names{"void",
                               "a signed integer",
                               "an unsigned integer",
                               "a float",
                               "a whole bool",
                               "an object",
                               "a string",
                               "a Name",
                               "a Text",
                               "a plain struct",
                               "a struct that owns memory"};
    if (!fits(field.type, value)) {
        fail("'{}' is {} ({} bytes), but in C++ it is {}{}{}", field.name, field.type.name, field.type.size,
             value.is_array != 0 ? "an array whose element is " : "",
             value.kind < names.size() ? names[value.kind] : "unknown",
             value.size != 0 ? fmt::format(" ({} bytes)", value.size) : "");
    }
}

void* place_for_client(const plan::Type& type, std::byte* value) {
    return value + (type.kind == Kind::byte_string ? byte_string_mark : 0);
}

void check_signature(const plan::Function& function, const uthunk_signature& signature) {
    if (signature.count != function.params.size()) {
        fail("it has {} parameters, but in C++ it has {}", function.params.size(), signature.count);
    }
    for (const uthunk_value* value = signature.params; const plan::Param& param : function.params) {
        check_value(param, *value);
        if (param.is_output() != (value++->is_output != 0)) {
            fail("'{}' is {} output, so in C++ it must {}be a reference that is not const", param.name,
                 param.is_output() ? "an" : "no", param.is_output() ? "" : "not ");
        }
    }
    if (function.result) {
        check_value(*function.result, signature.result);
    } else if (signature.result.kind != UTHUNK_VOID) {
        fail("it returns nothing, but in C++ it returns a value");
    }
}

void narrow_bools(const plan::Function& function, void* const* arguments, void* result) {
    const auto narrow = [](const plan::Type& type, void* address) {
        if (auto* value = static_cast<std::byte*>(address); type.whole_word) {
            plan::write_bool(type, value, plan::read_bool(type, value));
        }
    };
    for (const plan::Param& param : function.params) {
        // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the caller has filled one for each parameter
        narrow(param.type, *arguments++);
    }
    if (function.result) {
        narrow(function.result->type, result);
    }
}

void run_exec(const uthunk_body& body, const plan::Function& function, void* context, void* frame_address,
              void* result) {
    const engine::Frame frame(frame_address);
    auto** code = reinterpret_cast<std::uint8_t**>(static_cast<std::byte*>(frame_address) +
                                                   engine::layout().frame.code);
    ExecFrame exec{{frame_address, code}, function, 0, frame.code()};
    const bool lacks_result = function.result && result == nullptr;
    std::byte* own_result =
        lacks_result ? UTHUNK_STACK_BLOCK(function.result->type.size, function.alignment) : nullptr;
    if (lacks_result) {
        plan::initialize(function.result->type, own_result);
    }
    if (function.result && function.result->type.whole_word && !lacks_result) {
        engine::store(result, 0, std::uint32_t{0});
    }
    body.exec(body.data, context, &exec, lacks_result ? own_result : result);
    while (exec.stepped < function.params.size()) {
        skip_next(exec);
    }
    frame.set_code(exec.after_step != nullptr ? exec.after_step + 1 : nullptr);
    if (lacks_result) {
        plan::destroy(function.result->type, own_result);
    }
}

void add_value_entries(uthunk_api& table) {
    table.step = entry<step, Thread::any>;
    table.read_text = entry<read_text, Thread::any>;
    table.write_text = entry<write_text, Thread::any>;
    table.write_array = entry<write_array, Thread::any>;
    table.free_array = engine::free_array;
}

} // namespace uthunk::api
