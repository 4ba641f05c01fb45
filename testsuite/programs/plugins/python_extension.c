/* A Python extension, whose one function makes 1,000 calls and works for 0.1 s. */
#include <Python.h>

#include "testsuite/programs/workload.h"

static LEAF(leaf);
static BURNER(work);

static COUNTED PyObject *compute(PyObject *module, PyObject *unused)
{
    (void)module;
    (void)unused;
    PyThreadState *state = PyEval_SaveThread();
    REPEAT (1000)
        leaf();
    work(0.1);
    PyEval_RestoreThread(state);
    Py_RETURN_NONE;
}

static PyMethodDef methods[] = {{"compute", compute, METH_NOARGS, NULL}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "extension",
                                 .m_methods = methods};

PyMODINIT_FUNC PyInit_extension(void)
{
    return PyModule_Create(&definition);
}
