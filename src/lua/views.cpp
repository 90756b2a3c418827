#include "lua/views.hpp"

#include "engine/object.hpp"
#include "lua/members.hpp"
#include "lua/objects.hpp"
#include "plan/lifetime.hpp"

namespace uthunk::lua {
namespace {

// The start of a userdata that goes on with the handles and then the struct. The engine's collector does not
// see the struct, so each object pointer in it has a handle, and is cleared once the object is freed.
struct Owned {
    std::int32_t stamp;
    const plan::Struct* type;
    engine::Handle* handles;
    std::byte* data;
};

ViewRef& push_userdata(lua_State* L, const ViewRef& view) {
    auto* made = new (lua_newuserdatauv(L, sizeof view, 1)) ViewRef(view);
    push_anchored(L, State::of(L).view_metatable);
    lua_setmetatable(L, -2);
    return *made;
}

template <class Visit>
void for_each_object(const ViewRef& view, Visit visit) {
    if (view.root == Root::owned) {
        const Owned& owned = *static_cast<const Owned*>(view.owner);
        engine::Handle* handle = owned.handles;
        for (const std::uint32_t offset : owned.type->object_offsets) {
            visit(owned.data + offset, *handle++);
        }
    }
}

} // namespace

Holder holder_of(const ObjectRef& object) {
    const auto* serial =
        reinterpret_cast<const std::int32_t*>(object.handle.item + engine::layout().item.serial);
    return {serial, object.handle.serial, object.handle.object, Root::object, 0};
}

Holder holder_of(const ViewRef& view, int index) {
    return {view.stamp, view.expected, view.owner, view.root, view.root == Root::object ? 0 : index};
}

ViewRef& push_view(lua_State* L, const plan::Struct& type, std::byte* data, const Holder& holder) {
    ViewRef& view = push_userdata(L, {.data = data,
                                      .stamp = holder.stamp,
                                      .expected = holder.expected,
                                      .members = &members_of(State::of(L), type),
                                      .type = &type,
                                      .owner = holder.owner,
                                      .root = holder.root});
    if (holder.keeper != 0) {
        lua_pushvalue(L, holder.keeper);
        lua_setiuservalue(L, -2, 1);
    }
    return view;
}

ViewRef& push_owned(lua_State* L, const plan::Struct& type) {
    if (!type.plain) {
        fail("Lua cannot own a {} yet, because it is not plain data", type.name);
    }
    const std::size_t objects = type.object_offsets.size();
    auto* owned = static_cast<Owned*>(lua_newuserdatauv(
        L, sizeof(Owned) + objects * sizeof(engine::Handle) + type.size + type.alignment, 0));
    auto* handles = reinterpret_cast<engine::Handle*>(owned + 1);
    std::uninitialized_value_construct_n(handles, objects);
    new (owned) Owned{1, &type, handles, plan::zeroed_block(handles + objects, type.size, type.alignment)};
    ViewRef& view =
        push_view(L, type, owned->data, {&owned->stamp, owned->stamp, owned, Root::owned, lua_gettop(L)});
    lua_replace(L, -2);
    return view;
}

ViewRef& push_proxy(lua_State* L, const jit::AddressTable& members) {
    ViewRef& proxy = push_userdata(L, {.own_stamp = 1, .members = &members, .root = Root::hook});
    proxy.stamp = &proxy.own_stamp;
    return proxy;
}

std::byte* open_view(const ViewRef& view) {
    if (!is_valid(view)) {
        if (view.root == Root::hook) {
            fail("this value referred to hook parameters and is no longer valid");
        }
        fail_dead(view.owner);
    }
    for_each_object(view, [](std::byte* pointer, const engine::Handle& handle) {
        if (handle.object != nullptr && !engine::exists(handle)) {
            engine::store<void*>(pointer, 0, nullptr);
        }
    });
    return view.data;
}

void note_write(const ViewRef& view) {
    for_each_object(view, [](const std::byte* pointer, engine::Handle& handle) {
        const engine::Object object(engine::load<void*>(pointer));
        handle = object ? object.handle() : engine::Handle{};
    });
}

void copy_from_view(const ViewRef& view, const plan::Struct& type, std::byte* data) {
    const std::byte* source = open_view(view);
    const plan::Struct* given = view.type;
    while (given != nullptr && given != &type) {
        given = given->super;
    }
    if (given == nullptr) {
        fail("struct type mismatch: {} expected, got {}", type.name,
             view.type != nullptr ? view.type->name : "a hook's args");
    }
    if (!type.plain) {
        fail("copying a {} is not supported yet, because it is not plain data", type.name);
    }
    std::memmove(data, source, type.size);
}

void copy_to_view(const ViewRef& view, const std::byte* data) {
    std::memmove(open_view(view), data, view.type->size);
    note_write(view);
}

} // namespace uthunk::lua
