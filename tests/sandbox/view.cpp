#include "view.hpp"

#include <stdexcept>
#include <strings.h>

namespace view {
namespace {

constexpr Layout ue4_27 = {.is_ue5 = false,
                           .field_next = 0x20,
                           .field_name = 0x28,
                           .array_dim = 0x34,
                           .element_size = 0x38,
                           .property_flags = 0x40,
                           .property_offset = 0x4C,
                           .property_size = 0x78,
                           .default_object = 0x118,
                           .func_map = 0x130,
                           .out_parms = 0x78,
                           .property_chain = 0x80,
                           .current_native = 0x88,
                           .garbage_bit = 29,
                           .process_event_slot = 69,
                           .tick_slot = 87,
                           .initialize_struct_slot = 87,
                           .identical_slot = 18,
                           .copy_values_slot = 24,
                           .hash_slot = 25,
                           .destroy_value_slot = 31,
                           .initialize_value_slot = 32,
                           .malloc_slot = 3,
                           .realloc_slot = 5,
                           .free_slot = 7};

constexpr Layout ue5_6 = {.is_ue5 = true,
                          .field_next = 0x18,
                          .field_name = 0x20,
                          .array_dim = 0x2C,
                          .element_size = 0x30,
                          .property_flags = 0x38,
                          .property_offset = 0x44,
                          .property_size = 0x70,
                          .default_object = 0x110,
                          .func_map = 0x128,
                          .out_parms = 0x80,
                          .property_chain = 0x88,
                          .current_native = 0x90,
                          .garbage_bit = 21,
                          .process_event_slot = 77,
                          .tick_slot = 95,
                          .initialize_struct_slot = 96,
                          .identical_slot = 24,
                          .copy_values_slot = 31,
                          .hash_slot = 32,
                          .destroy_value_slot = 40,
                          .initialize_value_slot = 43,
                          .malloc_slot = 6,
                          .realloc_slot = 8,
                          .free_slot = 10};

Spy* active_spy = nullptr;

bool is_spelt(Name name, std::string_view text) {
    return strcasecmp(text_of(name).c_str(), std::string(text).c_str()) == 0;
}

void* allocator() {
    return load(sandbox::facts().gmalloc);
}

} // namespace

const Layout& layout() {
    return std::string_view(sandbox::profile()) == "ue4.27" ? ue4_27 : ue5_6;
}

void* object(std::string_view path) {
    if (void* found = sandbox::find_object(path)) {
        return found;
    }
    throw std::runtime_error("no object " + std::string(path));
}

void* defaults(std::string_view class_path) {
    return load(object(class_path), layout().default_object);
}

void* function(void* object, std::string_view name) {
    for (void* type = load(object, object_class); type != nullptr; type = load(type, super_struct)) {
        for (void* child = load(type, 0x48); child != nullptr; child = load(child, 0x28)) {
            if (is_spelt(load<Name>(child, object_name), name)) {
                return child;
            }
        }
    }
    throw std::runtime_error("no function " + std::string(name));
}

std::vector<void*> own_properties(void* type) {
    std::vector<void*> properties;
    for (void* field = load(type, child_properties); field != nullptr;
         field = load(field, layout().field_next)) {
        properties.push_back(field);
    }
    return properties;
}

void* property(void* type, std::string_view name) {
    for (; type != nullptr; type = load(type, super_struct)) {
        for (void* field : own_properties(type)) {
            if (is_spelt(load<Name>(field, layout().field_name), name)) {
                return field;
            }
        }
    }
    throw std::runtime_error("no property " + std::string(name));
}

void* member(void* object, std::string_view name) {
    return at(object, load<int>(property(load(object, object_class), name), layout().property_offset));
}

int object_count() {
    return load<int>(sandbox::facts().object_array, 0x24);
}

void* item(int index) {
    void* chunks = load(sandbox::facts().object_array, 0x10);
    return at(load(chunks, std::ptrdiff_t{index >> 16} * 8), std::ptrdiff_t{index & 0xFFFF} * 0x18);
}

void* allocate(std::size_t size, std::uint32_t alignment) {
    return call_virtual<void*>(allocator(), layout().malloc_slot, size, alignment);
}

void release(void* block) {
    call_virtual(allocator(), layout().free_slot, block);
}

std::string text_of(Name name) {
    const auto id = static_cast<std::uint32_t>(name);
    void* block = load(sandbox::facts().name_pool, 0x40 + std::ptrdiff_t{id >> 16} * 8);
    void* entry = at(block, std::ptrdiff_t{id & 0xFFFF} * 2);
    const auto header = load<std::uint16_t>(entry);
    const std::ptrdiff_t width = (header & 1) + 1;
    std::string text;
    for (int i = 0; i < header >> 6; ++i) {
        text += load<char>(entry, 2 + i * width);
    }
    return name >> 32 == 0 ? text : text + '_' + std::to_string((name >> 32) - 1);
}

std::string name_of(void* object) {
    return text_of(load<Name>(object, object_name));
}

Name name(std::string_view text) {
    return Call(strings, "Conv_StringToName").text("InString", text).result<Name>();
}

std::string read_string(const void* string) {
    const auto array = load<Array>(string);
    std::string text;
    for (std::ptrdiff_t i = 0; i + 1 < array.count; ++i) {
        text += load<char>(array.data, i * 2);
    }
    return text;
}

void write_string(void* string, std::string_view latin1) {
    const int count = static_cast<int>(latin1.size()) + 1;
    auto* units = static_cast<char16_t*>(allocate((latin1.size() + 1) * 2));
    store(string, 0, Array{units, count, count});
    for (const char letter : latin1) {
        *units++ = static_cast<unsigned char>(letter);
    }
    *units = 0;
}

Call::Call(void* object, std::string_view function_name) : Call(object, function(object, function_name)) {}

Call::Call(const char* class_path, std::string_view function_name)
    : Call(defaults(class_path), function_name) {}

Call::Call(void* object, void* function)
    : object_(object), function_(function), parms_(allocate(load<unsigned>(function, properties_size), 16)) {
    call_virtual(function_, layout().initialize_struct_slot, parms_, 1);
}

Call::~Call() {
    call_virtual(function_, layout().initialize_struct_slot + 1, parms_, 1);
    release(parms_);
}

void* Call::address(std::string_view parameter) const {
    return at(parms_, load<int>(property(function_, parameter), layout().property_offset));
}

std::string Call::text(std::string_view parameter) const {
    return read_string(address(parameter));
}

Call& Call::text(std::string_view parameter, std::string_view value) {
    write_string(address(parameter), value);
    return *this;
}

Call& Call::run() {
    call_virtual(object_, layout().process_event_slot, function_, parms_);
    return *this;
}

void* new_object(const char* class_path) {
    return Call(library, "NewObject").with("Class", object(class_path)).result<void*>();
}

void collect() {
    Call(library, "CollectGarbageNow").run();
}

std::string make_caller(void* target, int opcode) {
    return text_of(Call(library, "MakeCaller").with("Target", target).with("Opcode", opcode).result<Name>());
}

Spy::Spy(void* function) : function_(function), original_(load<Exec>(function, func)) {
    active_spy = this;
    store<Exec>(function, func, intercept);
}

Spy::~Spy() {
    store(function_, func, original_);
    active_spy = nullptr;
}

void Spy::intercept(void* context, void* frame, void* result) {
    ++active_spy->calls;
    active_spy->context = context;
    active_spy->node = load(frame, frame_node);
    active_spy->code = load(frame, frame_code);
    active_spy->current_native = load(frame, layout().current_native);
    active_spy->original_(context, frame, result);
}

} // namespace view
