// Tells the compiler which C functions are the FFI's.

#include "ffi_ir/ffi_host.hpp"

#include "ffi/ffi.hpp"
#include "ffi/functions.hpp"
#include "ffi_ir/cdata_ir.hpp"

namespace uthunk::ffi {
namespace {

class FfiHost final : public ir::Host, public Watcher {
public:
    explicit FfiHost(ir::Compiler& compiler) : compiler_(compiler) {}

    void note_change(World* world) override {
        if (world != nullptr && world_ == nullptr) {
            handle_ =
                luaH_getint(hvalue(&compiler_.thread->l_G->l_registry), world->handle_anchor)->value_.gc;
            learn_operators(*world);
        }
        world_ = world;
        compiler_.may_have_cdata = true;
        compiler_.forget_all();
    }

    const void* shape_of(const Udata& userdata) override {
        if (!is_private(userdata.metatable)) {
            return nullptr;
        }
        const auto& cdata = *reinterpret_cast<const CData*>(getudatamem(const_cast<Udata*>(&userdata)));
        return cdata.ctype()->kind == Kind::ctype ? cdata.word + ctype_shape
                                                  : static_cast<const void*>(cdata.ctype());
    }

    // A cdata that gets a finalizer changes from one to the other, and they differ in nothing else.
    [[nodiscard]] bool is_private(const Table* metatable) const override {
        return world_ != nullptr &&
               (metatable == world_->metatables[0] || metatable == world_->metatables[1]);
    }

    [[nodiscard]] bool may_forward(const CClosure& function) const override {
        return function.nupvalues > 0 && ttisfulluserdata(function.upvalue) &&
               gcvalue(function.upvalue) == handle_;
    }

    bool translate(ir::Translator& translator, ir::Call& call) override {
        if (world_ == nullptr) {
            return false;
        }
        CdataIr cdata(translator, *world_, number);
        if (const auto [name, original] = find_wrapped(call.code); original != nullptr) {
            return cdata.call_wrapped(call, name, original);
        }
        if (!world_->uses_stubs) {
            return false;
        }
        const auto& [index, assign, invoke] = world_->metamethod_closures;
        if (call.identity == index || call.identity == assign || call.identity == invoke) {
            return call.identity == index    ? cdata.index(call)
                   : call.identity == assign ? cdata.assign(call)
                                             : cdata.call_cdata(call);
        }
        if (const auto found = operators_.find(call.code); found != operators_.end()) {
            return cdata.operate(call, found->second);
        }
        if (const std::string_view name = name_in_bit_module(call.code); !name.empty()) {
            return cdata.call_bit(call, name);
        }
        const std::string_view name = name_in_ffi_module(call.code);
        return name == "new"    ? cdata.construct(call)
               : name == "cast" ? cdata.cast_value(call)
                                : name == "istype" && cdata.test_type(call);
    }

    ir::Value settle(ir::Translator& translator, ir::Value value) override {
        return CdataIr(translator, *world_, number).settle(value);
    }

private:
    // Before any script can have reached the metatable.
    void learn_operators(const World& world) {
        auto* metatable = static_cast<Table*>(const_cast<void*>(world.metatables[0]));
        for (int event = TM_LEN; event <= TM_LE; ++event) {
            if (const TValue* method = luaH_getshortstr(metatable, compiler_.thread->l_G->tmname[event]);
                ttisCclosure(method)) {
                operators_[clCvalue(method)->f] = static_cast<TMS>(event);
            }
        }
    }

    ir::Compiler& compiler_;
    World* world_ = nullptr;
    const GCObject* handle_ = nullptr;
    std::unordered_map<lua_CFunction, TMS> operators_;
};

} // namespace

void add_ffi_host(lua_State* L, jit::compiler::Compiler& compiler) {
    compiler.add_host(std::make_unique<FfiHost>(compiler));
    set_watcher(L, static_cast<FfiHost&>(*compiler.hosts.back()));
}

} // namespace uthunk::ffi
