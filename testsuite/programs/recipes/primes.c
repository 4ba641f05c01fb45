/* A Python extension: primes.count(n) tests each number below n. */
#include <Python.h>

__attribute__((noinline)) static int is_prime(long number)
{
    for (long factor = 2; factor * factor <= number; factor++)
        if (number % factor == 0)
            return 0;
    return number > 1;
}

static PyObject *count(PyObject *module, PyObject *argument)
{
    (void)module;
    long limit = PyLong_AsLong(argument), found = 0;
    for (long number = 0; number < limit; number++)
        found += is_prime(number);
    return PyErr_Occurred() ? NULL : PyLong_FromLong(found);
}

static PyMethodDef methods[] = {{"count", count, METH_O, NULL}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "primes", .m_methods = methods};

PyMODINIT_FUNC PyInit_primes(void)
{
    return PyModule_Create(&definition);
}
