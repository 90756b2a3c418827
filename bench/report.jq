# Google Benchmark's reports to the Markdown tables of docs/performance.md and of the README.

include "statistics";
include "headline";

def fixed($places):
  (fabs * pow(10; $places) | round | tostring) as $digits
  | (("0" * ($places + 1 - ($digits | length)) // "") + $digits) as $padded
  | (if . < 0 and $digits != "0" then "-" else "" end)
    + if $places == 0 then $padded else "\($padded[:-$places]).\($padded[-$places:])" end;
def time: if . == null then "" elif . >= 1000 then fixed(0) else fixed(1) end;
def ratio($baseline; $least):
  if . == null or $baseline == null or $baseline < $least then ""
  else . / $baseline | if . >= 10 then fixed(0) else fixed(2) end end;
def row: "| " + join(" | ") + " |";
def table($title; $head; rows): "### \($title)", "", ($head | row), ($head | map("---") | row), (rows | row), "";

def families:
  [["^body_", "Whole hooks"], ["^(call|get|set)_", "Calls and properties"], ["^(hook|tick)_", "Reaching a hook"],
   ["^exec_", "New functions"], ["script", "AngelScript"], ["^ffi_", "The FFI"], ["^program_", "Plain Lua"], ["", "Compiling"]];
def family: .name as $name | first(families | to_entries[] | select(.value[0] as $pattern | $name | test($pattern)).key);

# A column for each baseline that a case has. Of the bindings written by hand, only the fastest counts.
def baselines:
  .ns | {"by hand": ([.tuned, .handwritten, .libffi | values] | min), interpreted, luajit, cpp, floor} | map_values(values);

def family_table:
  . as $cases
  | def in_order($order; keys_of): ($cases | map(keys_of | keys[]) | unique) as $used
                                   | ($order - ($order - $used)) + ($used - $order);
    in_order(["compiled", "jit", "interpreted", "generic", "handwritten", "libffi", "tuned", "luajit", "luajit_nojit", "cpp", "floor"]; .ns) as $times
  | in_order(["interpreted", "by hand", "luajit", "cpp", "floor"]; baselines) as $ratios
  | (if $ratios == [] then $times - ["jit"] else $ratios end) as $ratios
  | any(.unhooked) as $is_added
  | (if any(.ns.compiled) then "compiled" else "jit" end) as $ours
  # A difference of two times that is below a nanosecond is mostly noise.
  | (if $is_added then 1 else 0 end) as $least
  | table(families[.[0] | family][1];
          ["Case, ns", if $is_added then "unhooked", "+" + $times[] else $times[] end, "\($ours) / " + $ratios[]];
          .[] | (.ns + baselines) as $ns
          | ["`\(.name)`", (.unhooked | values | time), ($ns[$times[]] | time),
             ($ratios[] as $of | $ns[$ours] | ratio($ns[$of]; $least))]);

def readme_table:
  table("For the README";
        ["What a hook on an actor's tick adds, ns", headline_implementations[].title];
        .[] | [.title, (.ns[headline_implementations[].name] | fixed(0))]);

cases
| (group_by(family)[] | family_table),
  (headline | select(length == (headline_hooks | length) and all(.ns[headline_implementations[].name])) | readme_table)
