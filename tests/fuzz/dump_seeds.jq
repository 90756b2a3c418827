# From the toy dump, prints one line for each kind of property and each generation.
def member($type; $size): {name: "A", offset: 0, array_dim: 1, size: $size, type: "\($type)Property"};
def type($type): {type: $type, outer: "/Script/Toy", class: "/Script/CoreUObject.\($type)"};
def struct($size): type("ScriptStruct") + {properties_size: $size, min_alignment: 4};
def int: member("Int"; 4);
def pair: member("Struct"; 8) + {struct: "/Script/Toy.Pair"};

.metadata = {engine_version: {major: 5, minor: 6}}
| ., (
    del(.objects["/Script/Toy.Shade"])
    | .objects["/Script/Toy.Lamp", "/Script/Toy.Lamp:Dim"].properties = []
    | .objects["/Script/Toy.Mode"] = type("Enum") + {cpp_form: "EnumClass", names: [["Off", 0], ["On", 1]]}
    | .objects["/Script/Toy.Pair"] = struct(8) + {properties: [int]}
    | .objects["/Script/Toy.Box"] = struct(96) + {super_struct: "/Script/Toy.Pair", properties: (
        pair, member("Name"; 8), member("Text"; 16), member("SoftObject"; 40),
        member("Bool"; 1, 4) + {byte_offset: 0, byte_mask: 2, field_mask: 2},
        member("Enum"; 4) + {container: int, enum: "/Script/Toy.Mode"},
        member("Class"; 8) + {property_class: "/Script/CoreUObject.Class", meta_class: "/Script/Toy.Lamp"},
        member("Delegate"; 16) + {signature_function: "/Script/Toy.Lamp:Dim"},
        member("Array"; 16) + {inner: pair}, member("Optional"; 12) + {inner: pair},
        member("Set"; 80) + {key_prop: int}, member("Map"; 80) + {key_prop: int, value_prop: pair}
        | [.offset = 8])})
| tojson
| ., (sub("5,\"minor\":6"; "3,\"minor\":0") | gsub("/Script/|UObject"; ""))
