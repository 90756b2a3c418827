// The package Core: Object with its reflected header, its structs, and the reflection classes.
#include "ue3/content/content.hpp"

namespace sandbox::ue3 {
namespace {

void declare_header(Declarer& declare) {
    constexpr std::uint64_t header = 0x21002;
    constexpr std::uint64_t unexported = header | 0x800000;
    declare.member("Pointer VfTableObject", unexported, 0);
    declare.member("Pointer HashNext", header, offsetof(UObject, HashNext));
    declare.member("QWord ObjectFlags", header, offsetof(UObject, ObjectFlags));
    declare.member("Pointer HashOuterNext", header, offsetof(UObject, HashOuterNext));
    declare.member("Pointer StateFrame", header, offsetof(UObject, StateFrame));
    declare.member("Object* Linker", unexported, offsetof(UObject, Linker));
    declare.member("Pointer LinkerIndex", unexported, offsetof(UObject, LinkerIndex));
    declare.member("Int ObjectInternalInteger", unexported, offsetof(UObject, Index));
    declare.member("Int NetIndex", unexported, offsetof(UObject, NetIndex));
    declare.member("Object* Outer", header, offsetof(UObject, Outer));
    declare.member("Name Name", header | CPF_Edit, offsetof(UObject, Name));
    declare.member("Class<Object> Class", header, offsetof(UObject, Class));
    declare.member("Object* ObjectArchetype", header | CPF_Edit, offsetof(UObject, ObjectArchetype));
}

void declare_core_structs(Declarer& declare) {
    const auto pin = [](Entry& entry, int size) {
        entry.size = size;
        entry.pinned = true;
    };
    // It has 8 bytes, of which reflection describes 4.
    declare.add_struct("Pointer", "Int Dummy", stock::packing).size = sizeof(void*);
    declare.add_struct("QWord", "Int A, Int B");
    declare.add_struct("Guid", "Int A, Int B, Int C, Int D");
    pin(declare.add_struct("Vector", "Float X, Float Y, Float Z"), sizeof(FVector));
    pin(declare.add_struct("Rotator", "Int Pitch, Int Yaw, Int Roll"), sizeof(FRotator));
    pin(declare.add_struct("Quat", "Float X, Float Y, Float Z, Float W", 16), 16);
    declare.add_struct("Vector2D", "Float X, Float Y");
    declare.add_struct("Vector4", "Float X, Float Y, Float Z, Float W", 16);
    declare.add_struct("Plane", "Float W", 16, "Vector");
    declare.add_struct("Matrix", "Plane XPlane, Plane YPlane, Plane ZPlane, Plane WPlane", 16);
    declare.add_struct("Color", "Byte B, Byte G, Byte R, Byte A");
    declare.add_struct("LinearColor", "Float R, Float G, Float B, Float A");
    declare.add_struct("Box", "Vector Min, Vector Max, Byte IsValid");
    declare.add_enum("EInputEvent", "IE_Pressed IE_Released IE_Repeat IE_DoubleClick IE_Axis");
    declare.add_constant("MaxInt", "0x7fffffff");
    declare.add_constant("Pi", "3.1415926535897932");
}

void declare_property_classes(Declarer& declare) {
    const auto add = [&](const char* name, const char* super, Kind kind, int size) {
        declare.add_class(name, super, size).code = erased(property_constructor(kind));
    };
    constexpr int plain = sizeof(UProperty);
    constexpr int with_target = sizeof(UTargetProperty);
    add("Property", "Field", Kind::Opaque, plain);
    add("ByteProperty", "Property", Kind::Byte, with_target);
    add("IntProperty", "Property", Kind::Int, plain);
    add("FloatProperty", "Property", Kind::Float, plain);
    add("BoolProperty", "Property", Kind::Bool, sizeof(UBoolProperty));
    add("NameProperty", "Property", Kind::Name, plain);
    add("StrProperty", "Property", Kind::Str, plain);
    add("ObjectProperty", "Property", Kind::Object, with_target);
    add("ComponentProperty", "ObjectProperty", Kind::Object, with_target);
    add("DynLoadObjectProperty", "ObjectProperty", Kind::Object, with_target);
    add("ClassProperty", "ObjectProperty", Kind::Class, sizeof(UClassProperty));
    add("InterfaceProperty", "Property", Kind::Interface, with_target);
    add("DelegateProperty", "Property", Kind::Delegate, with_target + 8);
    add("StructProperty", "Property", Kind::Struct, with_target);
    add("ArrayProperty", "Property", Kind::Array, with_target);
    add("MapProperty", "Property", Kind::Opaque, with_target + 8);
    if (stock::has_qword_property) {
        add("QWordProperty", "Property", Kind::UInt64, plain);
    }
}

} // namespace

void declare_core(Declarer& declare) {
    declare.package("Core");
    declare.add_class("Object", "", sizeof(UObject)).code = erased(construct_object);
    declare_header(declare);
    declare_core_structs(declare);
    declare_object_functions(declare);
    declare.add_class("Field", "Object", sizeof(UField));
    declare.add_class("Const", "Field", sizeof(UConst));
    declare.add_class("Enum", "Field", sizeof(UEnum));
    declare.add_class("Struct", "Field", sizeof(UStruct));
    declare.add_class("ScriptStruct", "Struct", sizeof(UScriptStruct));
    declare.add_class("Function", "Struct", sizeof(UFunction));
    declare.add_class("State", "Struct", sizeof(UState));
    declare.add_class("Class", "State", sizeof(UClass));
    declare_property_classes(declare);
    declare.add_class("Package", "Object", 0x138);
    declare.add_class("Interface", "Object").flags |= CLASS_Interface;
    declare.add_class("Component", "Object");
    declare.members("Class<Object> TemplateOwnerClass, Name TemplateName", CPF_Const | CPF_Native);
    declare.add_class("Subsystem", "Object");
    declare.member("Pointer VfTable_FExec", CPF_Const | CPF_Native);
}

void give_body(std::string_view path, ReflectedBody body) {
    if (auto* function = require<UFunction>(path); function->has(FUNC_Native)) {
        register_native(function, make_exec(function, body));
    }
}

} // namespace sandbox::ue3
