import subprocess
import sys
from textwrap import dedent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lore_why.notes.symbols import supported, symbols_in


def outline(path, source):
    found = symbols_in(path, dedent(source).lstrip("\n").encode())
    return [f"{x.kind} {x.name} {x.first}-{x.last}" for x in found]


def test_python_symbols_include_decorators_and_leave_out_locals():
    source = """
        LIMIT, step = 3, 1
        @register
        class Cart:
            items: list
            @property
            async def total(self):
                rate = 2
                def rounded(): ...
        if WINDOWS:
            def lock(): ...
        type Pair[T] = tuple[T, T]
    """
    assert outline("cart.py", source) == [
        "constant LIMIT 1-1",
        "variable step 1-1",
        "class Cart 2-8",
        "field Cart.items 4-4",
        "method Cart.total 5-8",
        "function Cart.total.rounded 8-8",
        "function lock 10-10",
        "type Pair 11-11",
    ]


def test_javascript_functions_are_found_however_they_are_named():
    source = """
        const { join } = require("path");
        export const LIMIT = 3, double = (x) => x * 2;
        const Row = React.memo(() => {
          const local = 1;
          const onClick = useCallback(() => {}, []);
          return <b>{local}</b>;
        });
        class Cart { #items = []; add = () => {}; get total() {} }
        Cart.prototype.clear = function () {};
        module.exports.pay = async () => {};
        const api = { url: "/", get() {}, put: () => {} };
        (function () { var hidden = 1; function boot() {} })();
        export default function () {}
    """
    assert outline("cart.jsx", source) == [
        "constant LIMIT 2-2",
        "function double 2-2",
        "function Row 3-7",
        "function Row.onClick 5-5",
        "class Cart 8-8",
        "field Cart.#items 8-8",
        "method Cart.add 8-8",
        "method Cart.total 8-8",
        "method Cart.clear 9-9",
        "function pay 10-10",
        "object api 11-11",
        "method api.get 11-11",
        "method api.put 11-11",
        "function boot 12-12",
        "function default 13-13",
    ]


@pytest.mark.parametrize("path", ["cart.ts", "cart.tsx"])
def test_typescript_types_namespaces_and_decorators(path):
    source = """
        export interface Priced { cents: number; tax(): number }
        export type Id = string;
        enum Size { Small, Large = 2 }
        @Component()
        export abstract class Cart {
          @Input()
          // why
          total(): number { return 0 }
        }
        export namespace Shop { export const open = (() => true) as Check; }
        export declare function pay(): void;
    """
    assert outline(path, source) == [
        "interface Priced 1-1",
        "field Priced.cents 1-1",
        "method Priced.tax 1-1",
        "type Id 2-2",
        "enum Size 3-3",
        "constant Size.Small 3-3",
        "constant Size.Large 3-3",
        "class Cart 4-9",
        "method Cart.total 6-8",
        "namespace Shop 10-10",
        "function Shop.open 10-10",
        "function pay 11-11",
    ]


def test_go_methods_are_named_after_their_receiver():
    source = """
        package shop
        const (
            Small, Large = 1, 2
        )
        var _, cache = 1, 2
        type Cart[T any] struct { Items []T }
        type Payer interface { Pay() error }
        func (c *Cart[T]) Total() int {
            return 0
        }
        func New() {}
    """
    assert outline("cart.go", source) == [
        "constant Small 3-3",
        "constant Large 3-3",
        "variable cache 5-5",
        "struct Cart 6-6",
        "field Cart.Items 6-6",
        "interface Payer 7-7",
        "method Payer.Pay 7-7",
        "method Cart.Total 8-10",
        "function New 11-11",
    ]


def test_rust_impl_blocks_lend_their_type_to_their_methods():
    source = """
        #[derive(Debug)]
        pub struct Cart<T> { items: Vec<T> }
        impl<T> fmt::Display for &shop::Cart<T> {
            #[inline]
            fn fmt(&self) { const LOCAL: u8 = 1; }
        }
        trait Pay { fn pay(&self); }
        mod tests { const LIMIT: u8 = 3; }
        macro_rules! cents { () => {} }
    """
    assert outline("cart.rs", source) == [
        "struct Cart 1-2",
        "field Cart.items 2-2",
        "method Cart.fmt 4-5",
        "trait Pay 7-7",
        "method Pay.pay 7-7",
        "namespace tests 8-8",
        "constant tests.LIMIT 8-8",
        "macro cents 9-9",
    ]


def test_java_members_overloads_and_annotations():
    source = """
        public class Cart {
            static final int LIMIT = 3;
            Cart() { int local = 1; }
            @Override
            void add(int id) {}
            void add(String name) {}
            enum Size { SMALL; int cents; }
        }
    """
    assert outline("Cart.java", source) == [
        "class Cart 1-8",
        "constant Cart.LIMIT 2-2",
        "method Cart.Cart 3-3",
        "method Cart.add 4-5",
        "method Cart.add 6-6",
        "enum Cart.Size 7-7",
        "constant Cart.Size.SMALL 7-7",
        "field Cart.Size.cents 7-7",
    ]


def test_c_declarators_are_read_from_the_inside_out():
    source = """
        #ifndef CART
        #define LIMIT 3
        typedef struct { int (*pay)(void); } cart_t;
        enum { SMALL };
        static const int rates[] = {1};
        char *name(struct item *item);
        static int
        total(void) { return 0; }
        #endif
    """
    assert outline("cart.c", source) == [
        "macro LIMIT 2-2",
        "struct cart_t 3-3",
        "field cart_t.pay 3-3",
        "constant SMALL 4-4",
        "constant rates 5-5",
        "function name 6-6",
        "function total 7-8",
    ]


def test_cpp_namespaces_templates_and_out_of_line_methods():
    source = """
        namespace shop::web {
        class SHOP_API Cart : public Base {
          Q_OBJECT
         public:
          ~Cart();
          bool operator==(const Cart&) const;
        };
        template <typename T>
        T& Box<T>::get() { return value; }
        namespace { void helper() {} }
        }
        extern "C" { int boot(); }
    """
    assert outline("cart.hpp", source) == [
        "namespace shop.web 1-11",
        "class shop.web.Cart 2-7",
        "method shop.web.Cart.~Cart 5-5",
        "method shop.web.Cart.operator== 6-6",
        "method shop.web.Box.get 8-9",
        "function shop.web.helper 10-10",
        "function boot 12-12",
    ]


def test_symbols_survive_a_bom_crlf_bad_bytes_and_a_syntax_error():
    source = b"\xef\xbb\xbfdef first():\r\n  '\xff'\r\n\r\n)))\r\n\r\ndef last():\r\n  pass\r\n"
    assert [(x.name, x.first) for x in symbols_in("a.py", source)] == [("first", 1), ("last", 6)]


def test_deeply_nested_code_does_not_exhaust_the_stack():
    source = "(" * 3000 + "() => { function deep() {} }" + ")" * 3000
    assert outline("bundle.js", source) == ["function deep 1-1"]


def test_an_unknown_language_has_no_symbols():
    assert supported("src/CART.PY")
    assert not supported("notes.py/README")
    assert symbols_in("cart.rb", b"class Cart\nend\n") == []


def test_asking_about_support_does_not_load_tree_sitter():
    code = "import sys, lore_why.notes.symbols as s; s.supported('a.py'); print(*sys.modules)"
    assert b"tree_sitter" not in subprocess.check_output([sys.executable, "-c", code])


WORDS = "class def fn func impl struct type const export typedef int A b ( ) { } : :: ; = => * \n"


@given(
    st.sampled_from(["py", "js", "ts", "go", "rs", "java", "c", "cpp"]),
    st.lists(st.sampled_from(WORDS.split(" ")), min_size=10, max_size=60),
)
def test_any_jumble_of_code_gives_named_symbols_inside_the_file(suffix, words):
    source = " ".join(words).encode()
    for symbol in symbols_in(f"a.{suffix}", source):
        assert symbol.name
        assert 1 <= symbol.first <= symbol.last <= source.count(b"\n") + 1
