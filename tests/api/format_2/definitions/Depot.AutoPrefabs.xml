<Prefabs Namespace="Depot">
    <Prefab Name="Stall" FormerName="booth" AlwaysRelevant="true">
        <Use Component="NetworkTransformComponent"/>
        <Use Component="StallComponent"><Set Name="Tax" Value="2"/></Use>
    </Prefab>
</Prefabs>
