import networkx as nx


def run():
    graph = nx.DiGraph()
    graph.add_edge(0, 1)
    return graph.number_of_nodes()
